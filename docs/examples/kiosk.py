"""A kiosk that takes every good note and books each credit once: kiosk.py HOST:PORT TOKEN_FILE"""

import json
import sqlite3
import sys
from http.client import HTTPConnection
from pathlib import Path


def call(method, path):
    device, token = HTTPConnection(sys.argv[1], timeout=15), Path(sys.argv[2]).read_text().strip()
    device.request(method, f"/api{path}", headers={"Authorization": f"Bearer {token}"})
    return device.getresponse()


books = sqlite3.connect("kiosk.sqlite", isolation_level=None)
books.execute("CREATE TABLE IF NOT EXISTS credits (journal, seq, currency, value)")
status = json.load(call("GET", "/status"))
journal = status.get("journal") or sys.exit(status["message"])
(last,) = books.execute("SELECT max(seq) FROM credits WHERE journal = ?", [journal]).fetchone()
for line in call("GET", f"/events?journal={journal}&after={last or 0}"):
    news = json.loads(line[5:]) if line.startswith(b"data:") else {}
    if news.get("kind") == "credited":
        books.execute("INSERT INTO credits VALUES (:journal, :seq, :currency, :value)", news)
        print("credited", news["currency"], news["value"], flush=True)
    elif news.get("kind") == "status":  # One comes every two seconds: answering keeps the lease.
        call("POST", f"/notes/{news['note_id']}/stack" if news["state"] == "escrow" else "/enable")
sys.exit("The device stopped. Run this again to resume.")
