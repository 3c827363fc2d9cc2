-- A BOX is the JSON array [left, top, right, bottom], in fractions of the upright picture.

-- Precious. A subject with no name is an individual whom the user merged or split off without naming.
CREATE TABLE subjects (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT,
    key TEXT UNIQUE,  -- the name, folded for comparing
    pet INTEGER NOT NULL,
    born TEXT,  -- a date
    cover_decision_id INTEGER
);

-- Precious. What the user said, anchored by photo and box so that it outlives any analysis.
--   is       this is the subject; with no box, the subject is somewhere in the photo
--   grouped  this was in a group that the user named: it holds the name, but nobody checked it alone
--   is not   this is not the subject; with no box, nobody in the photo is
--   ignore   a stranger, or not a figure at all
--   forget   keep nothing about whoever is here
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    photo_id INTEGER NOT NULL REFERENCES photos,
    verdict TEXT NOT NULL CHECK (verdict IN ('is', 'grouped', 'is not', 'ignore', 'forget')),
    subject_id INTEGER REFERENCES subjects,
    kind TEXT NOT NULL,
    face BOX,
    body BOX,
    drawn INTEGER NOT NULL DEFAULT 0,  -- the boxes are the user's, and show in place of the detected ones
    imported INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX decisions_by_photo ON decisions (photo_id);
CREATE INDEX decisions_by_subject ON decisions (subject_id, verdict);

-- Everything below is computed.

-- Where a decision says 'is', 'grouped' or 'ignore', `decided` is set and the subject and status follow from
-- it. For the rest, recognition sets them. A group is numbered from 1 and holds two appearances or more.
CREATE TABLE appearances (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    kind TEXT NOT NULL,
    face BOX,
    body BOX,
    drawn_face BOX,
    drawn_body BOX,
    detected INTEGER NOT NULL,  -- 0 if it is there only because of a decision
    described INTEGER NOT NULL,  -- 0 while it waits for its descriptors and portrait
    clarity REAL NOT NULL DEFAULT 0,  -- how good a cover it makes
    shown INTEGER NOT NULL,  -- as its photo is
    decided INTEGER NOT NULL DEFAULT 0,
    group_id INTEGER,
    subject_id INTEGER REFERENCES subjects ON DELETE SET NULL,
    status TEXT NOT NULL DEFAULT 'unnamed'
        CHECK (status IN ('confirmed', 'automatic', 'suggested', 'unnamed', 'ignored')),
    confidence REAL,  -- 0 to 1
    reason_id INTEGER,  -- the appearance that the name came from
    reason_cue TEXT CHECK (reason_cue IN ('face', 'body')),
    -- Whose card it is on: a subject's id, or minus the number of an unnamed group.
    individual INTEGER GENERATED ALWAYS AS (CASE
        WHEN status IN ('confirmed', 'automatic') THEN subject_id
        WHEN status != 'ignored' THEN -group_id
    END)
);
CREATE INDEX appearances_by_photo ON appearances (photo_id);
CREATE INDEX appearances_by_group ON appearances (group_id);
CREATE INDEX appearances_by_subject ON appearances (subject_id, status, shown, photo_id, clarity);
CREATE INDEX appearances_unnamed ON appearances (group_id, status, shown, clarity, kind)
    WHERE status IN ('unnamed', 'suggested');
CREATE INDEX appearances_undescribed ON appearances (photo_id) WHERE NOT described;

CREATE TABLE descriptors (
    appearance_id INTEGER NOT NULL REFERENCES appearances ON DELETE CASCADE,
    cue TEXT NOT NULL CHECK (cue IN ('face', 'body')),
    maker TEXT NOT NULL,
    quality REAL NOT NULL,
    vector BLOB NOT NULL,  -- little-endian float16
    PRIMARY KEY (appearance_id, cue)
);

CREATE TABLE portraits (
    appearance_id INTEGER PRIMARY KEY REFERENCES appearances ON DELETE CASCADE,
    jpeg BLOB NOT NULL
);

-- The appearance that each decision is about, found by overlap.
CREATE TABLE attachments (
    decision_id INTEGER PRIMARY KEY REFERENCES decisions ON DELETE CASCADE,
    appearance_id INTEGER NOT NULL REFERENCES appearances ON DELETE CASCADE
);
CREATE INDEX attachments_by_appearance ON attachments (appearance_id);

-- What recognition has yet to take in. It deletes the rows that it read; later ones have higher ids.
--   analysis  the photo's appearances, descriptors or date changed (the photo may be gone)
--   decision  a decision about the photo was made or taken back
--   subject   the subject changed or went, or gained or lost a decision
CREATE TABLE changes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    what TEXT NOT NULL CHECK (what IN ('analysis', 'decision', 'subject')),
    target_id INTEGER NOT NULL
);

CREATE TRIGGER photo_shown AFTER UPDATE OF shown ON photos WHEN old.shown != new.shown BEGIN
    UPDATE appearances SET shown = new.shown WHERE photo_id = new.id;
END;
CREATE TRIGGER photo_redated AFTER UPDATE OF taken, directory ON photos
WHEN old.taken IS NOT new.taken OR (new.taken IS NULL AND old.directory IS NOT new.directory) BEGIN
    INSERT INTO changes (what, target_id) VALUES ('analysis', new.id);
END;
CREATE TRIGGER subject_removed BEFORE DELETE ON subjects BEGIN
    UPDATE appearances SET subject_id = NULL, status = 'unnamed', reason_id = NULL, reason_cue = NULL
    WHERE subject_id = old.id;
END;
