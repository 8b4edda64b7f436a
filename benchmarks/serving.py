"""`whodid serve` on one thread: under 16 clients, and beside a long request. Needs Linux.

WHODID_DATA=FOLDER python benchmarks/serving.py [clients] [long]
"""

import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection
from itertools import cycle
from pathlib import Path

import numpy as np
from common import ask, raw_sentences, serving

import whodid

CLIENTS, TURNS, REQUESTS = 16, 10, 1000  # in each turn
LONG = 100_000  # words


def client(port, texts):
    link, found = HTTPConnection("127.0.0.1", port), []
    for text in texts:
        start = time.perf_counter()
        reply = ask(link, "POST", "/label", {"text": text, "any_language": True})
        found.append((*reply, 1000 * (time.perf_counter() - start)))
    return found


def megabytes(process):
    return int(Path(f"/proc/{process.pid}/statm").read_text().split()[1]) * 4096 / 2**20


def clients():
    texts = raw_sentences("train")
    list(whodid.label("It warms up."))
    ours = theirs = errors = different = 0
    waits, memory = [], []
    with serving("serve", "--threads", 1) as (process, port), ThreadPoolExecutor(CLIENTS) as pool:
        for turn in range(TURNS):
            turn_texts, start = texts[turn * REQUESTS :][:REQUESTS], time.perf_counter()
            parts = list(
                pool.map(client, [port] * CLIENTS, (turn_texts[k::CLIENTS] for k in range(CLIENTS)))
            )
            between = time.perf_counter()
            expected = [[] for _ in turn_texts]
            for sentence in whodid.label(turn_texts, any_language=True, threads=1):
                expected[int(sentence.document)].append(sentence.to_dict()["frames"])
            ours, theirs = ours + between - start, theirs + time.perf_counter() - between
            for k, frames in enumerate(expected):
                status, reply, wait = parts[k % CLIENTS][k // CLIENTS]
                errors += status != 200
                different += [s["frames"] for s in reply.get("sentences", ())] != frames
                waits.append(wait)
            memory.append(megabytes(process))
        alone = [wait for *_, wait in client(port, texts[-500:])]
    print(f"{len(waits):,} requests of a sentence: {errors} errors, {different} with other frames")
    print(f"{len(waits) / ours:.0f} a second, which is {theirs / ours:.0%} of label's speed")
    print("Megabytes after each thousand:", *(f"{size:.0f}" for size in memory))
    for name, each in ("One client", alone), (f"{CLIENTS} clients", waits):
        print(f"{name}: median {np.median(each):.0f} ms, 99% {np.percentile(each, 99):.0f}")


def cpu_milliseconds(process):
    user, system = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return 1000 * (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")


def long():
    """Send one sentence after another for as long as a request of 100,000 words runs.

    The server's CPU time during a request is what its wait would be with a core to itself.
    """
    texts, words = [], 0
    for text in raw_sentences("train"):
        texts.append(text)
        if (words := words + len(text.split())) >= LONG:
            break
    short = cycle(raw_sentences("dev"))
    with serving("serve", "--threads", 1) as (process, port), ThreadPoolExecutor(1) as pool:

        def timed(text):
            before = cpu_milliseconds(process)
            ((status, reply, wait),) = client(port, [text])
            assert status == 200, reply
            return wait, cpu_milliseconds(process) - before

        alone, beside = [timed(next(short)) for _ in range(100)], []
        running = pool.submit(timed, "\n\n".join(texts))
        while not running.done():
            beside.append(timed(next(short)))
    wait, cpu = (milliseconds / 1000 for milliseconds in running.result())
    print(f"{words:,} words took {wait:.0f} s ({cpu:.0f} of CPU), beside {len(beside):,} requests")
    for name, times in ("Alone", alone), ("Beside it", beside):
        for clock, each in zip(("wait", "server's CPU"), np.transpose(times), strict=True):
            median, slow, slowest = np.percentile(each, [50, 99, 100])
            print(f"{name}, {clock}: median {median:.0f} ms, 99% {slow:.0f}, at most {slowest:.0f}")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("clients", "long"):
        {"clients": clients, "long": long}[name]()
