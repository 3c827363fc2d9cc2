-- Backed up.
CREATE TABLE IF NOT EXISTS detectors (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL,
    key TEXT NOT NULL UNIQUE,
    kind TEXT NOT NULL CHECK (kind IN ('breed', 'object')),
    method TEXT,  -- NULL leaves it to selection
    strictness REAL NOT NULL DEFAULT 0.5 CHECK (strictness BETWEEN 0 AND 1),
    description TEXT  -- of what it finds, if it starts from that rather than from samples
);

-- Backed up. As `album_aliases`.
CREATE TABLE IF NOT EXISTS detector_aliases (
    id INTEGER PRIMARY KEY,
    alias TEXT NOT NULL UNIQUE,
    detector_id INTEGER NOT NULL,
    made REAL NOT NULL
);

-- Backed up. A sample, whose photo is also in `samples`, or an answer about a find.
CREATE TABLE IF NOT EXISTS detector_decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    detector_id INTEGER NOT NULL REFERENCES detectors,
    photo_id INTEGER NOT NULL REFERENCES photos,
    box BOX NOT NULL,
    verdict TEXT NOT NULL CHECK (verdict IN ('sample', 'yes', 'no')),
    made REAL NOT NULL DEFAULT 0  -- as in `decisions`
);
CREATE INDEX detector_decisions_by_photo ON detector_decisions (photo_id, detector_id);

CREATE TABLE IF NOT EXISTS detector_models (
    detector_id INTEGER PRIMARY KEY REFERENCES detectors ON DELETE CASCADE,
    basis TEXT NOT NULL,  -- a digest of the samples, network and forced method that it was trained with
    answers TEXT NOT NULL,  -- a digest of the answers
    informed INTEGER,  -- how many photos had been searched by then; NULL if it cannot learn from them
    method TEXT NOT NULL,
    strategy TEXT NOT NULL,
    auxiliary TEXT NOT NULL,
    reliability REAL NOT NULL,
    reliable INTEGER NOT NULL,
    locator TEXT NOT NULL,
    picture BLOB NOT NULL,  -- JPEG
    cues BLOB NOT NULL,  -- npz: the samples' mean embedding from each model
    arrays BLOB NOT NULL  -- npz
);

-- The boxes that a locator proposed in a photo. Detectors with the same locator share them.
CREATE TABLE IF NOT EXISTS proposals (
    locator TEXT NOT NULL,
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    count INTEGER NOT NULL,
    rows BLOB NOT NULL,  -- little-endian float16: for each of `count`, a box and then its features
    PRIMARY KEY (locator, photo_id)
);
CREATE INDEX proposals_by_photo ON proposals (photo_id);

-- An embedding of the whole photo, which tells a new detector where to look first.
CREATE TABLE IF NOT EXISTS scene_embeddings (
    photo_id INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE,
    vector BLOB NOT NULL  -- little-endian float16
);

-- The proposals that a detector scores at all well. One that a decision is about has exactly that decision's box.
CREATE TABLE IF NOT EXISTS hits (
    detector_id INTEGER NOT NULL REFERENCES detectors ON DELETE CASCADE,
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    box BOX NOT NULL,
    score REAL NOT NULL  -- 0 to 1
);
CREATE INDEX hits_by_detector ON hits (detector_id, score);
CREATE INDEX hits_by_photo ON hits (photo_id, detector_id);

CREATE VIEW finds AS
SELECT detector_id, photo_id, box, score, iif(reliable AND score >= strictness, 'automatic', 'suggested') AS status
FROM hits h JOIN detector_models USING (detector_id) JOIN detectors ON id = detector_id
WHERE score >= strictness * strictness AND NOT EXISTS (
    SELECT 1 FROM detector_decisions d
    WHERE d.photo_id = h.photo_id AND d.detector_id = h.detector_id AND d.box = h.box
)
UNION ALL
SELECT detector_id, photo_id, box, 1.0, 'confirmed' FROM detector_decisions WHERE verdict != 'no';
