import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from annotation.agreement import coefficients
from annotation.agreement.calibration import calibrate
from annotation.agreement.report import report
from annotation.agreement.tables import read_ratings
from benchmark.contracts.errors import Refusal

KRIPPENDORFF = {"nominal": 0.7434, "ordinal": 0.8154, "interval": 0.8491, "ratio": 0.7974}
SAVED = {
    "plain": lambda t: t.to_csv(index=False),
    "semicolons": lambda t: t.to_csv(index=False, sep=";", decimal=","),
    "bom": lambda t: "\ufeff" + t.to_csv(index=False),
    "title": lambda t: "Ratings of the pilot\n\n" + t.to_csv(index=False),
    "na": lambda t: t.to_csv(index=False, na_rep="NA"),
    "row numbers": lambda t: t.to_csv(),
    "no names": lambda t: t.iloc[:, 1:].to_csv(index=False),
    "long": lambda t: t.melt("Units", var_name="Coder").to_csv(index=False),
    "turned": lambda t: t.set_index("Units").T.add_prefix("u").to_csv(index_label="rater"),
}


def measured(path, level, **options):
    ratings, names = read_ratings(path, level, **options)
    return report(ratings, level, names)


def frame(*raters):
    rows = [(n, f"r{r}", float(v)) for r, values in enumerate(raters) for n, v in enumerate(values)]
    return pd.DataFrame(rows, columns=["item", "rater", "value"])


@pytest.mark.parametrize("saved", SAVED)
def test_krippendorffs_example_however_it_was_saved(real_data, tmp_path, saved):
    path = tmp_path / "ratings.csv"
    path.write_text(SAVED[saved](pd.read_csv(real_data / "agreement/cac.raw4raters.csv")))
    for level, published in KRIPPENDORFF.items():
        ratings, _ = read_ratings(path, level)
        assert coefficients.alpha(ratings, level) == pytest.approx(published, abs=5e-5)
        assert coefficients.Pairs(ratings).alpha(level, np.ones(11)) == pytest.approx(published, abs=5e-5)


def test_the_command(real_data, wrb):
    found = wrb("agreement", real_data / "agreement/cac.raw4raters.csv", "--level", "nominal")
    assert (found["items"], found["paired_items"], found["ratings"]) == (12, 11, 41)
    assert 0.3 < found["interval"][0] < found["alpha"] < found["interval"][1] <= 1
    assert found["raw_agreement"] == pytest.approx(9 / 11)


def test_fleiss_and_shrout(real_data):
    folder = real_data / "agreement"
    assert measured(folder / "diagnoses.converted.csv", "nominal")["fleiss_kappa"] == pytest.approx(
        0.4302, abs=5e-5
    )
    found = measured(folder / "shrout_fleiss_1979.typed.csv", "interval")
    assert list(found["icc"].values()) == pytest.approx(
        [0.1657, 0.2898, 0.7148, 0.4428, 0.6201, 0.9093], abs=5e-5
    )
    # In a balanced design, a rater's effect is their mean's departure times 1 - MS(error) / MS(raters).
    assert found["severity"]["J1"]["effect"] == pytest.approx(
        (46 / 6 - 127 / 24) * (1 - 1.0194 / 32.486), abs=2e-3
    )
    repeated = measured(folder / "anesthesia.converted.csv", "ordinal")
    assert (repeated["items"], repeated["raters"], repeated["ratings"]) == (45, 5, 315)


def test_kappa_matches_scikit_learn_and_gwet_survives_skew():
    a, b = [1, 2, 3, 4, 4, 2, 1, 3], [1, 3, 3, 4, 2, 2, 2, 4]
    for level, weights in (("nominal", None), ("ordinal", "quadratic")):
        assert coefficients.weighted_kappa(frame(a, b), level) == pytest.approx(
            cohen_kappa_score(a, b, weights=weights)
        )
    skewed = frame([1] * 9 + [2], [1] * 10)
    assert coefficients.alpha(skewed, "nominal") == pytest.approx(0)
    assert coefficients.gwet_ac(skewed, "nominal") == pytest.approx((0.9 - 0.095) / 0.905)


@pytest.mark.parametrize("text", ["item,a,b\nx,1,\ny,,2\n", "item,a,b\nx,1,1\ny,1,1\n"])
def test_alpha_is_undefined_without_shared_items_or_variation(tmp_path, text):
    (path := tmp_path / "t.csv").write_text(text)
    found = measured(path, "ordinal")
    assert found["alpha"] is None and found["interval"] is None


def test_words_need_an_order(tmp_path):
    (path := tmp_path / "t.csv").write_text("item,a,b\nx,low,Low\ny,none,none\nz,high,high\n")
    with pytest.raises(Refusal, match=r"t\.csv: line 2, column 'a'.*--order"):
        measured(path, "ordinal")
    found = measured(path, "ordinal", order=["none", "low", "high"])
    assert (found["alpha"], found["ratings"]) == (1, 6)


def test_a_judge_needs_items_correlation_and_no_biased_group():
    pairs = pd.DataFrame({"gold": np.linspace(0, 0.7, 40), "hazard": ["rain"] * 34 + ["heat"] * 6})
    assert calibrate(pairs.assign(judge=pairs.gold)).calibrated
    assert "needs 30" in calibrate(pairs.assign(judge=pairs.gold)[:29]).faults[0]
    assert "-1.00" in calibrate(pairs.assign(judge=0.7 - pairs.gold)).faults[0]
    biased = calibrate(pairs.assign(judge=pairs.gold + 0.3 * (pairs.hazard == "heat")))
    assert biased.faults == ["its bias is +0.30 on hazard heat, beyond 0.15"]


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("Details,,Values\nitem,rater,value\n,,-\nx,a,1\nx,b,1\ny,ａ,2\ny,b,2\nz,a,1\nz,b,2\nTotal,,9", []),
        ("item,text,p,q\nx,one,1,1\ny,two,2,2\nz,six,1,2\nw,ten,*,1", []),
        ("Fall,Wer,Was\nx,a,1\nx,b,1\ny,a,2\ny,b,2\nz,a,1\nz,b,2", ["--column=1=item", "--column=Wer=rater"]),
        ("item,yes,no\nx,2,0\ny,0,2\nz,1,1", ["--layout=counts"]),
    ],
    ids=["margins", "text and stars", "named by the user", "counts"],
)
def test_one_set_of_ratings_in_several_layouts(wrb, tmp_path, text, options):
    (path := tmp_path / "t.csv").write_text(text, "utf-8")
    # Two of six values disagree, where chance would have 18 of 30 pairs.
    assert wrb("agreement", path, "--level=nominal", *options)["alpha"] == pytest.approx(
        1 - (2 / 6) / (18 / 30)
    )
