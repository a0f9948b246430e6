"""Tables that were written for people: which rows and columns are results, and whose."""

import pytest
from support.reading import read

from zooaudit.results.rows import Measurement

CARD = "---\nlicense: mit\n---\n"


def table(*rows):
    header, *body = rows
    return "\n".join([header, "|".join(["---"] * len(header.split("|"))), *body, ""])


def landed(page, **settings):
    return [(r.model, r.variant, r.metric, r.value) for r in read(page, "README.md", **settings)[Measurement]]


COMPARISON = table(
    "Model | Top-1", "net | 70.5", "lab/net-large | 80.5", "net-large int8 | 80.1", "net-larger | 81.5", "rival | 79.5"
)


@pytest.mark.parametrize(
    ("top", "models"),
    [
        (f"{CARD}# Model card for net-large\n", ["lab/net-large", "net-large int8"]),
        (f"{CARD}# Rival: a new way to see\n", ["rival"]),
        (f"{CARD}# About\n", []),
        ("---\ntitle: Zoo\n---\n# net-large\n", ["net", "lab/net-large", "net-large int8", "net-larger", "rival"]),
    ],
)
def test_a_model_card_lands_only_its_own_model_and_says_so(top, models):
    result = read(top + COMPARISON, "README.md")
    assert [row.model for row in result[Measurement]] == models
    notes = [("other_models", "note")] * (len(models) < 5)
    assert (result.status, [(problem.code, problem.severity) for problem in result.problems]) == ("ok", notes)


def test_a_card_keeps_what_is_mapped_marked_as_its_own_or_measured_on_devices():
    top = f"{CARD}# About\n"
    assert len(landed(top + COMPARISON, results=[{"values": {"Top-1": {}}}])) == 5
    assert [row[0] for row in landed(top + table("Model | Top-1", "a | 1.5", "b (ours) | 2.5"))] == ["b (ours)"]
    assert len(landed(top + table("Model | Device | Time (ms)", "encoder | pi | 1.5", "decoder | pi | 2.5"))) == 2


def test_parts_of_a_table_side_by_side_each_have_their_own_models():
    page = table("| Model | AP | Model | AP |".strip("| "), "a | 1.5 | c | 3.5", "b | 2.5 | |")
    assert landed(page) == [("a", None, "ap", 1.5), ("b", None, "ap", 2.5), ("c", None, "ap", 3.5)]


def test_the_text_of_a_link_is_no_model():
    page = table("Tokenizer | BLEU | Weights", "bpe | 27.5 | [weight](a)", "unigram | 28.5 | [weight](b)")
    assert [row[0] for row in landed(page)] == ["bpe", "unigram"]


def test_sizes_of_data_sets_and_thresholds_are_no_results():
    assert landed(table("Dataset | #Train | #Test | Metrics", "reviews | 3600000 | 400000 | acc")) == []
    page = table("Model | IoU | AP", "a | 0.50:0.95 | 0.3", "a | 0.50 | 0.5", "a | 0.75 | 0.4")
    assert [row[1:3] for row in landed(page)] == [(f"iou={iou}", "ap") for iou in ("0.50:0.95", "0.50", "0.75")]


def test_the_second_of_two_numbers_lands_without_the_first():
    page = table("Model | Top-1 / Top-5", "a | 70.5/90.5", "b | - /91.5")
    assert ("b", None, "top_5", 91.5) in landed(page)


def test_footnotes_and_a_header_across_the_results_hide_no_column():
    page = """<table>
<tr><th>Network<sup>[1]</sup><th colspan="3">Results <sup>[2]</sup>
<tr><th><th>Metric<th>FP32<th>W8A8<sup>[3]</sup>
<tr><td>net<td>mIoU<td>71.5%<td>70.5%
</table>"""
    assert landed(page) == [("net", "precision=FP32", "mIoU", 71.5), ("net", "precision=W8A8", "mIoU", 70.5)]
