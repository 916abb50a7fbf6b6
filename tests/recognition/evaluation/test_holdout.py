from dataclasses import replace

from recognition.evaluation.holdout import HoldoutReport, evaluate_holdout


def test_the_report_is_on_held_out_photos_and_survives_json(descriptor, embeddings):
    capture_sessions = {person: [index >= 6 for index in range(len(each))] for person, each in embeddings.items()}
    report = evaluate_holdout(
        descriptor, embeddings | {12: embeddings[0]}, capture_sessions | {12: capture_sessions[0]}, 0.005
    )
    assert 0.7 < report.tpir < 0.9 and report.misidentification_rate == 0
    assert report.confused_pairs[0][:2] == [0, 12]
    assert report.spectrum == sorted(report.spectrum, reverse=True) and sum(report.spectrum) <= 1.001
    assert HoldoutReport.from_json(report.as_json()) == report
    assert replace(report, tpir=0.3).is_worse_than(report)
    assert not replace(report, tpir=report.tpir - 0.03).is_worse_than(report)


def test_too_small_a_gallery_gives_no_rates(descriptor, embeddings):
    assert evaluate_holdout(descriptor, {1: embeddings[0][:1]}, {1: ["only"]}, 0.005).tpir is None
    assert evaluate_holdout(descriptor, {}, {}, 0.005).probe_count == 0
