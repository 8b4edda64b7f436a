"""Time a training epoch of Pacaya, the authors' code for Gormley et al. (2014).

Written for mgormley/pacaya-nlp at the tag acl_2014_camera_ready.
Needs Linux, `java` and, for 1,000 sentences, 8 GB of memory.
"""

import os
import re
import subprocess
import tempfile
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from common import in_its_place

BATCH_SIZE, BATCHES_A_TURN = 20, 5

# The serial collector keeps it to one thread; the large heap keeps collections rare.
JVM = ["java", "-XX:+UseSerialGC", "-Xms6g", "-Xmx12g", "-Dfile.encoding=UTF-8"]

# The authors' English experiment with IG_C and marginalized syntax, senses included.
OPTIONS = {
    "threads": 1,
    "language": "en",
    "useGoldSyntax": "true",  # read the gold lemma, tag and morphology columns
    "roleStructure": "PREDS_GIVEN",
    "allowPredArgSelfLoops": "true",
    "predictSense": "true",
    "linkVarType": "LATENT",
    "useProjDepTreeFactor": "true",
    "removeAts": "DEP_TREE,DEPREL",
    "alwaysIncludeLinkVars": "true",
    "unaryFactors": "true",
    "useTemplates": "true",
    "useSimpleFeats": "false",
    "useNaradFeats": "false",
    "useZhaoFeats": "false",
    "useBjorkelundFeats": "false",
    "argFeatTpls": "/edu/jhu/featurize/coarse1-arg-feats.txt",
    "senseFeatTpls": "/edu/jhu/featurize/bjorkelund-sense-feats.txt",
    "featureSelection": "true",
    "numFeatsToSelect": 32,
    "featCountCutoff": -1,
    "featureHashMod": 1_000_000,
    "optimizer": "ADAGRAD",
    "adaGradEta": 0.1,
    "l2variance": 10_000,
    "sgdBatchSize": BATCH_SIZE,
    "sgdNumPasses": 3,  # stopped at the end of the second
    "cacheType": "MEMORY_STORE",  # the authors kept only one batch's features, which is slower
}

# Only at TRACE does the optimizer log each batch.
LOGGING = """\
log4j.rootLogger=INFO, console
log4j.logger.edu.jhu.optimize.SGD=TRACE
log4j.appender.console=org.apache.log4j.ConsoleAppender
log4j.appender.console.layout=org.apache.log4j.SimpleLayout
"""


def epoch_seconds(jars: Path, train: Path, clusters: Path, turn: Callable[[], object]) -> float:
    """CPU seconds of Pacaya's second epoch; the first lets the JVM compile.

    `jars` is a folder with the jars of Pacaya and its libraries, `train` a CoNLL-2009 file
    of at least 40 sentences, whose gold columns are used, and `clusters` an uncompressed
    Brown paths file. The scoring of all sentences that follows each epoch is left out.
    The scoring of each batch, which Pacaya does apart from its gradient, is counted.
    Every few batches of that epoch, Pacaya waits for `turn`.
    """
    with tempfile.TemporaryDirectory() as folder:
        logging = Path(folder, "log4j.properties")
        logging.write_text(LOGGING)
        options = OPTIONS | {"train": train.resolve(), "brownClusters": clusters.resolve()}
        command = [
            *JVM,
            f"-Dlog4j.configuration={logging.as_uri()}",
            *("-cp", str(jars.resolve() / "*"), "edu.jhu.srl.SrlRunner"),
            *(word for name, value in options.items() for word in (f"--{name}", str(value))),
        ]
        with subprocess.Popen(
            command, cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, encoding="utf-8"
        ) as java:
            try:
                return _second_epoch(_timed_log(java), partial(in_its_place, java, turn))
            finally:
                java.kill()


def _timed_log(java: subprocess.Popen[str]) -> Iterator[tuple[float, str]]:
    """Each line of the log, with the CPU seconds that the process has used by then."""
    for line in java.stdout or ():
        fields = Path(f"/proc/{java.pid}/stat").read_text().rpartition(")")[2].split()
        user, system = map(int, fields[11:13])
        yield (user + system) / os.sysconf("SC_CLK_TCK"), line


def _second_epoch(log: Iterable[tuple[float, str]], turn: Callable[[], None]) -> float:
    """Time the second epoch's batches, and scale up for the one that the scoring interrupts."""
    sentences = 0
    warm = False
    times: list[float] = []
    tail: deque[str] = deque(maxlen=20)
    for seconds, line in log:
        tail.append(line)
        if count := re.search(r"Num examples in train: (\d+)", line):
            sentences = int(count[1])
        elif "Function value on all examples" in line:
            warm = True
        elif warm and (batch := re.search(r"on batch = \S+ at iteration = (\d+)", line)):
            times.append(seconds)
            if len(times) % BATCHES_A_TURN == 1:
                turn()
            if int(batch[1]) * BATCH_SIZE >= 2 * sentences:
                if len(times) == 1:
                    raise ValueError(f"{sentences} sentences are too few to time. Give 40 or more.")
                return (times[-1] - times[0]) / (len(times) - 1) * sentences / BATCH_SIZE
    raise RuntimeError("Pacaya stopped before its second epoch ended:\n" + "".join(tail))
