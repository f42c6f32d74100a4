-- One secret a server, so that two contests on the same text hide the same parts of it.
CREATE TABLE contest_secrets (
    server_id INTEGER PRIMARY KEY REFERENCES servers ON DELETE CASCADE,
    secret BLOB NOT NULL
) STRICT;

CREATE TABLE contests (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    channel_id INTEGER NOT NULL REFERENCES channels ON DELETE CASCADE,
    place_id INTEGER NOT NULL,  -- where it is announced: the channel, or a thread of it
    name TEXT NOT NULL,
    starts_at REAL NOT NULL,
    deadline REAL,
    practice TEXT NOT NULL,  -- why students can reach the hidden text; empty if they cannot
    from_messages INTEGER NOT NULL,
    salt BLOB NOT NULL DEFAULT (randomblob(16)),
    seen_at REAL,  -- when the connected bot last looked at it; NULL if only the shell ever has
    announced INTEGER NOT NULL DEFAULT 0,  -- the last stage that the channel was told of
    announced_deadline REAL,
    rules TEXT NOT NULL,  -- JSON
    sizes TEXT NOT NULL  -- JSON: the size of each part and of the vocabulary
) STRICT;
CREATE INDEX contests_by_channel ON contests (channel_id);

-- Apart from `documents`, so that no command on corpora can reach it.
CREATE TABLE contest_texts (
    contest_id INTEGER PRIMARY KEY REFERENCES contests ON DELETE CASCADE,
    probes BLOB NOT NULL,  -- runs of the hidden text, to look for in corpora
    handout BLOB NOT NULL,  -- the students' zip
    dataset BLOB NOT NULL
) STRICT;

-- The sources that were found not to hold a contest's hidden text.
CREATE TABLE contest_searches (
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    source_id INTEGER NOT NULL,
    PRIMARY KEY (contest_id, source_id)
) STRICT;

-- Whose messages a contest's text holds.
CREATE TABLE contest_authors (
    member_id INTEGER NOT NULL,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    PRIMARY KEY (member_id, contest_id)
) STRICT;
CREATE INDEX contest_authors_by_contest ON contest_authors (contest_id);

-- Every student is in a team. One who works alone has a team without a name.
CREATE TABLE contest_teams (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    name TEXT,
    pseudonym TEXT NOT NULL,
    code TEXT NOT NULL,  -- what a teammate must give to join
    extension REAL
) STRICT;
CREATE INDEX contest_teams_by_contest ON contest_teams (contest_id, extension);

CREATE TABLE contest_students (
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    member_id INTEGER NOT NULL,
    team_id INTEGER NOT NULL REFERENCES contest_teams ON DELETE CASCADE,
    name TEXT NOT NULL,
    student_id TEXT NOT NULL,
    joined_at REAL NOT NULL,
    PRIMARY KEY (contest_id, member_id)
) STRICT;
CREATE INDEX contest_students_by_member ON contest_students (member_id);
CREATE INDEX contest_students_by_team ON contest_students (team_id);

-- Salted hashes of students who erased their entries, which must not buy a fresh daily cap or team.
CREATE TABLE contest_leavers (
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    mark BLOB NOT NULL,
    PRIMARY KEY (contest_id, mark)
) STRICT;

-- This table, not the job queue, says what is still to be scored.
CREATE TABLE contest_entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    number INTEGER,  -- within the contest; NULL for a baseline
    team_id INTEGER REFERENCES contest_teams ON DELETE CASCADE,  -- NULL for a baseline
    member_id INTEGER,
    kind TEXT NOT NULL CHECK (kind IN ('recipe', 'arpa', 'predictions', 'baseline')),
    board TEXT NOT NULL CHECK (board IN ('models', 'predictions')),
    label TEXT NOT NULL,  -- the recipe, the file's name or the baseline's
    digest TEXT NOT NULL,  -- SHA-256 of what was sent
    sent_at REAL NOT NULL,  -- by Discord's clock
    state TEXT NOT NULL DEFAULT 'queued' CHECK (state IN ('queued', 'scored', 'invalid', 'failed', 'erased')),
    void INTEGER NOT NULL DEFAULT 0,
    picked INTEGER NOT NULL DEFAULT 0,
    untold INTEGER NOT NULL DEFAULT 0,  -- its sender got a receipt but no result
    scorings INTEGER NOT NULL DEFAULT 0,
    note TEXT NOT NULL DEFAULT '',
    behaviour TEXT NOT NULL DEFAULT '',  -- a hash of its probabilities, which tells copies of a file
    dev REAL,
    public REAL,  -- rounded; NULL unless it was a real gain for its team
    UNIQUE (contest_id, number)
) STRICT;
CREATE INDEX contest_entries_by_team ON contest_entries (team_id);
CREATE INDEX contest_entries_by_member ON contest_entries (member_id);
CREATE INDEX contest_entries_queued ON contest_entries (contest_id) WHERE state = 'queued';
CREATE INDEX contest_entries_untold ON contest_entries (id) WHERE untold;

-- The bits and events of each block of the hidden tests, as float64.
CREATE TABLE contest_losses (
    entry_id INTEGER PRIMARY KEY REFERENCES contest_entries ON DELETE CASCADE,
    public BLOB NOT NULL,
    final BLOB NOT NULL
) STRICT;

CREATE TABLE contest_files (
    entry_id INTEGER PRIMARY KEY REFERENCES contest_entries ON DELETE CASCADE,
    content BLOB NOT NULL
) STRICT;

CREATE TABLE contest_audit (
    id INTEGER PRIMARY KEY,
    contest_id INTEGER NOT NULL REFERENCES contests ON DELETE CASCADE,
    at REAL NOT NULL,
    actor_id INTEGER,
    actor TEXT NOT NULL,
    action TEXT NOT NULL,
    subject_id INTEGER,  -- the student whom `detail` is about
    detail TEXT NOT NULL
) STRICT;
CREATE INDEX contest_audit_by_contest ON contest_audit (contest_id);
