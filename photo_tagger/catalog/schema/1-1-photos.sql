-- Paths are BLOBs (os.fsencode), as file names need not be UTF-8. Times are local ISO 8601 text.

CREATE TABLE settings (name TEXT PRIMARY KEY, value NOT NULL) WITHOUT ROWID;

-- The folders that the user added. None lies inside another.
CREATE TABLE folders (
    path BLOB PRIMARY KEY,
    online INTEGER NOT NULL DEFAULT 1
) WITHOUT ROWID;

CREATE TABLE photos (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    fingerprint TEXT NOT NULL UNIQUE,
    width INTEGER NOT NULL,  -- of the upright original
    height INTEGER NOT NULL,
    orientation INTEGER NOT NULL DEFAULT 1,
    taken TEXT,
    directory BLOB,  -- where it was last seen; NULL if only ever a sample
    engine TEXT,  -- the signature of what analysed it; NULL until then
    event_id INTEGER,
    shown INTEGER NOT NULL DEFAULT 0  -- it has a file that is not missing
);
CREATE INDEX photos_by_time ON photos (taken);
CREATE INDEX photos_by_event ON photos (event_id);
CREATE INDEX photos_by_engine ON photos (engine);

CREATE TABLE files (
    path BLOB PRIMARY KEY,
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    stamp TEXT NOT NULL,  -- changes when the file or a sidecar does
    missing INTEGER NOT NULL DEFAULT 0,  -- gone from a folder that is itself online
    raw_twin INTEGER NOT NULL DEFAULT 0,  -- a RAW whose JPEG is read in its place
    taken TEXT  -- as this file says: copies of one picture may disagree
) WITHOUT ROWID;
CREATE INDEX files_by_photo ON files (photo_id, missing);

CREATE TRIGGER file_added AFTER INSERT ON files BEGIN
    UPDATE photos SET shown = 1 WHERE id = new.photo_id AND NOT new.missing;
END;
CREATE TRIGGER file_changed AFTER UPDATE ON files BEGIN
    UPDATE photos SET shown = EXISTS (SELECT 1 FROM files WHERE photo_id = photos.id AND NOT missing)
    WHERE id IN (old.photo_id, new.photo_id);
END;
CREATE TRIGGER file_removed AFTER DELETE ON files BEGIN
    UPDATE photos SET shown = EXISTS (SELECT 1 FROM files WHERE photo_id = photos.id AND NOT missing)
    WHERE id = old.photo_id;
END;

-- Files and folders that a scan skipped. One with a stamp is not tried again until it changes.
CREATE TABLE problems (
    path BLOB PRIMARY KEY,
    reason TEXT NOT NULL,
    stamp TEXT,
    video INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

CREATE TABLE thumbnails (
    photo_id INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);

-- Precious. The library's own upright copy of a picture that was registered as a sample.
CREATE TABLE samples (
    photo_id INTEGER PRIMARY KEY REFERENCES photos,
    jpeg BLOB NOT NULL
);

-- Precious. Saved searches.
CREATE TABLE albums (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    key TEXT NOT NULL UNIQUE,
    query TEXT NOT NULL
);
