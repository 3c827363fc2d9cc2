#!/bin/sh
# Adds Photo Tagger to this user's application menu. `photo-tagger` must be on the PATH.
set -eu
here=$(dirname "$0")
data=${XDG_DATA_HOME:-$HOME/.local/share}
install -Dm644 "$here/photo-tagger.desktop" -t "$data/applications"
install -Dm644 "$here"/*.metainfo.xml -t "$data/metainfo"
install -Dm644 "$here/../../resources/icons/app.svg" "$data/icons/hicolor/scalable/apps/photo-tagger.svg"
