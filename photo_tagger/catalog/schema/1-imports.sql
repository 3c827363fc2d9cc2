-- Precious. The names that a photo's files are known to hold, because they were imported or exported. Each is
-- imported once only, so a tag that the user removes stays removed, and the next export takes it out.
CREATE TABLE exchanged (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    photo_id INTEGER NOT NULL REFERENCES photos ON DELETE CASCADE,
    digest TEXT NOT NULL,  -- of the name, which may be that of someone forgotten
    decision_id INTEGER,  -- what importing it made, if that is still there
    UNIQUE (photo_id, digest)
);
CREATE INDEX exchanged_by_digest ON exchanged (digest);

-- Precious. The photos that the user turned by hand, so that their orientation is not their files'.
CREATE TABLE turned (photo_id INTEGER PRIMARY KEY REFERENCES photos ON DELETE CASCADE);
