"""Ground truth and predictions in the layouts of public data sets."""

import json

import pytest

from seenit.errors import SeenitError
from seenit.evaluation.benchmark import Pair
from seenit.evaluation.datasets import load_dataset, read_pairs, write_predictions


@pytest.fixture
def load(tmp_path):
    def load(name, truth, files):
        (media := tmp_path / "media" / "part").mkdir(parents=True, exist_ok=True)
        for file in files.split():
            (media / file).touch()
        (tmp_path / "truth.txt").write_text(truth)
        return load_dataset(name, media.parent, tmp_path / ("" if name == "vcdb" else "truth.txt"))

    return load


def keys(benchmark):
    return [pair.key for pair in benchmark.truth]


@pytest.mark.parametrize("header", ["", "query_id,reference_id\n"])
def test_disc21(load, header):
    truth = header + "Q00000,\nQ00001,R000007\nQ00002,R000009\n"
    benchmark, missing = load("disc21", truth, "Q00000.jpg Q00001.jpg R000007.jpg T000001.jpg")
    assert (keys(benchmark), missing) == ([("Q00001", "R000007")], 1)
    assert [(q.kind, q.role) for q in benchmark.queries] == [
        ("image", "unrelated"),
        ("image", "copy"),
    ]
    assert ([one.id for one in benchmark.references], benchmark.ties) == (
        ["R000007"],
        "false_first",
    )


@pytest.mark.parametrize("ids", ["Q100001,R000002", "100001,2"])
def test_vsc2022(load, ids):
    truth = f"query_start,query_end,ref_start,ref_end,query_id,ref_id\n1.5,4,10,12.5,{ids}\n"
    benchmark, _ = load("vsc2022", truth, "Q100001.mp4 R000002.mp4")
    assert benchmark.truth == (Pair("Q100001", "R000002", 1.5, 4, 10, 12.5),)
    assert benchmark.ties == "grouped"


@pytest.mark.parametrize(
    ("task", "related"), [("fivr", "ab"), ("fivr-csvr", "abc"), ("fivr-isvr", "abcd")]
)
def test_fivr(load, task, related):
    truth = json.dumps({"q": {"ND": ["a"], "DS": ["b"], "CS": ["c"], "IS": ["d"], "DA": ["e"]}})
    benchmark, _ = load(task, truth, "q.mp4 a.mp4 b.mp4 c.mp4 d.mp4 e.mp4")
    assert keys(benchmark) == [("q", id) for id in related]
    assert [query.id for query in benchmark.queries] == ["q"]
    assert not benchmark.counts(Pair("q", "q"))


def test_svd_ranks_a_query_against_its_own_candidates_and_the_unlabelled(load):
    truth = "1.mp4 10.mp4 1\n1.mp4 11.mp4 0\n2.mp4 20.mp4 1\n"
    benchmark, _ = load("svd", truth, "1.mp4 2.mp4 10.mp4 11.mp4 20.mp4 99.mp4")
    assert keys(benchmark) == [("1", "10"), ("2", "20")]
    judged = [one.id for one in benchmark.references if benchmark.counts(Pair("1", one.id))]
    assert judged == ["10", "11", "99"]


def test_vcdb_counts_a_pair_both_ways_and_no_video_against_itself(load):
    truth = "a.flv,b.mp4,00:00:05,00:01:05,01:00:00,01:01:00\n"
    truth += "a.flv,a.flv,00:00:00,00:00:09,00:00:00,00:00:09\n"
    benchmark, _ = load("vcdb", truth, "a.flv b.mp4 background.flv")
    assert benchmark.truth == (Pair("a", "b", 5, 65, 3600, 3660), Pair("b", "a", 3600, 3660, 5, 65))
    assert (len(benchmark.queries), len(benchmark.references)) == (2, 3)


@pytest.mark.parametrize(
    ("name", "truth", "words"),
    [
        ("disc21", "Q1,R1,0.5", "line 1"),
        ("disc21", "Q2,R2", "no true pair"),
        ("vsc2022", "query_id,ref_id\nQ1,R1", "columns"),
        (
            "vsc2022",
            "query_id,ref_id,query_start,query_end,ref_start,ref_end\nQ1,R1,0,nan,0,1",
            "finite",
        ),
        ("fivr", "[1]", "annotation.json"),
        ("svd", "Q1 R1 yes", "0 or 1"),
        ("vcdb", "Q1,R1,0,1,2,3", "not a time"),
        ("imagenet", "", "choose from"),
    ],
)
def test_bad_truth_is_refused_with_its_cause(load, name, truth, words):
    with pytest.raises(SeenitError, match=words):
        load(name, truth, "Q1.mp4 R1.mp4")


def test_predictions_have_a_row_a_pair_or_a_row_a_segment(tmp_path):
    pairs = [Pair("Q1", "R1", 0, 2, 4, 6, score=0.5), Pair("Q1", "R1", 3, 4, 0, 1, score=0.75)]
    write_predictions(tmp_path, "m", pairs)
    disc = (tmp_path / "m.disc21.csv").read_text().split()
    assert disc == ["query_id,reference_id,score", "Q1,R1,0.75"]
    assert read_pairs(tmp_path / "m.vsc2022.csv", "ref_id", "score") == pairs[::-1]
