#!/usr/bin/env python3
"""Keep a SQLite full-text index in step with a weft source, and search it."""

import argparse
import json
import sqlite3
import subprocess
import sys
from contextlib import closing

# FTS5 can look up only words, so the chunks have a table of their own, and triggers keep the two alike.
SCHEMA = """
CREATE TABLE IF NOT EXISTS chunks (n INTEGER PRIMARY KEY, id TEXT UNIQUE, url TEXT, path TEXT, markdown TEXT);
CREATE INDEX IF NOT EXISTS chunks_by_url ON chunks (url);
CREATE VIRTUAL TABLE IF NOT EXISTS words USING fts5 (
    path, markdown, content = chunks, content_rowid = n, tokenize = 'porter unicode61');
CREATE TRIGGER IF NOT EXISTS added AFTER INSERT ON chunks BEGIN
    INSERT INTO words (rowid, path, markdown) VALUES (new.n, new.path, new.markdown);
END;
CREATE TRIGGER IF NOT EXISTS dropped AFTER DELETE ON chunks BEGIN
    INSERT INTO words (words, rowid, path, markdown) VALUES ('delete', old.n, old.path, old.markdown);
END;
"""


def last_run(target: list[str]) -> int:
    status = json.loads(subprocess.check_output(["weft", "status", "--json", *target]))
    return int(max(run["run"] for run in status["sources"][0]["runs"]))


def sync(db: sqlite3.Connection, target: list[str]) -> None:
    """Apply what has changed since the last sync. The chunks and the run are saved together, or not at all."""
    (since,) = db.execute("PRAGMA user_version").fetchone()
    # The run is read before the export, so the next sync cannot miss one that starts meanwhile.
    run = last_run(target)
    command = ["weft", "export", "--chunks", "--since", str(since), *target]
    stored = dropped = 0
    with db, subprocess.Popen(command, stdout=subprocess.PIPE) as export:
        db.execute("BEGIN")
        for chunk in map(json.loads, export.stdout or ()):
            if "id" not in chunk:
                dropped += db.execute("DELETE FROM chunks WHERE url = :url", chunk).rowcount
                continue
            dropped += db.execute("DELETE FROM chunks WHERE id = :id", chunk).rowcount
            if chunk["change"] != "gone":
                chunk["path"] = " > ".join(dict.fromkeys([chunk["title"], *chunk["headings"]]))
                db.execute("INSERT INTO chunks VALUES (NULL, :id, :url, :path, :markdown)", chunk)
                stored += 1
        if export.wait() != 0:
            raise subprocess.CalledProcessError(export.returncode, command)
        db.execute(f"PRAGMA user_version = {run}")
    print(f"Run {run}: {stored} stored, {dropped} dropped.")


def find(db: sqlite3.Connection, words: list[str]) -> None:
    """Print the ten best chunks that have all the words. A word in the title or a heading counts five times."""
    query = " ".join('"' + word.replace('"', '""') + '"' for word in words)
    hits = db.execute(
        """SELECT chunks.path, url, snippet(words, 1, '«', '»', '…', 24)
           FROM words JOIN chunks ON n = words.rowid
           WHERE words MATCH ? ORDER BY bm25(words, 5, 1) LIMIT 10""",
        [query],
    )
    for hit in hits:
        print(*map(one_line, hit), sep="\n  ", end="\n\n")


def one_line(text: str) -> str:
    """Fold crawled text, and leave out what could steer a terminal."""
    return "".join(filter(str.isprintable, " ".join(text.split())))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--index", default="search.db", help="the SQLite file (default: %(default)s)")
    commands = parser.add_subparsers(dest="command", required=True)
    syncing = commands.add_parser("sync", help="bring the index up to date")
    syncing.add_argument("--source", default="default")
    place = syncing.add_mutually_exclusive_group()
    place.add_argument("--data", default="weft-data")
    place.add_argument("--stack")
    commands.add_parser("find", help="search the index").add_argument("words", nargs="+")
    args = parser.parse_args()

    with closing(sqlite3.connect(args.index)) as db:
        db.executescript(SCHEMA)
        if args.command == "find":
            find(db, args.words)
        else:
            sync(db, [f"--source={args.source}", f"--stack={args.stack}" if args.stack else f"--data={args.data}"])


if __name__ == "__main__":
    try:
        main()
    except (OSError, sqlite3.Error, subprocess.CalledProcessError) as error:
        sys.exit(f"search.py: {error}")
