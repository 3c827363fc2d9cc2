-- What recognition remembers between runs, so that it need only look at what changed. All of it is computed.
-- A `look` is a row of identity.evidence.Looks, as little-endian float16.

-- One individual in one event. Here even a lone appearance has a group.
CREATE TABLE sightings (
    id INTEGER PRIMARY KEY,  -- its clearest appearance
    group_id INTEGER NOT NULL,
    maker TEXT NOT NULL,  -- empty if it shows no face or coat
    weight REAL NOT NULL,
    look BLOB NOT NULL,
    occasion INTEGER NOT NULL  -- the event; in a large folder of undated photos, the photo
);
CREATE INDEX sightings_by_group ON sightings (group_id);
CREATE INDEX sightings_by_maker ON sightings (maker);
CREATE INDEX sightings_by_occasion ON sightings (occasion);

-- A row outlives its appearance until the next run, which learns from it which event has lost something.
CREATE TABLE sighted (
    appearance_id INTEGER PRIMARY KEY,
    photo_id INTEGER NOT NULL,
    tie INTEGER NOT NULL,  -- identity.sightings.Tie
    sighting_id INTEGER NOT NULL REFERENCES sightings ON DELETE CASCADE
);
CREATE INDEX sighted_by_sighting ON sighted (sighting_id, photo_id, tie);
CREATE INDEX sighted_by_photo ON sighted (photo_id);

-- Sightings that are new, or whose group has changed much, since they were last named.
CREATE TABLE regrouped (sighting_id INTEGER PRIMARY KEY REFERENCES sightings ON DELETE CASCADE);

-- These too outlive their subject until the next run.
CREATE TABLE exemplars (
    subject_id INTEGER NOT NULL,
    refused INTEGER NOT NULL,  -- learnt from what the user said is not the subject
    appearance_id INTEGER NOT NULL,  -- the one most like it
    maker TEXT NOT NULL,
    weight REAL NOT NULL,
    look BLOB NOT NULL
);
CREATE INDEX exemplars_by_subject ON exemplars (subject_id);
