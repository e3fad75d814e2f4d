import json

import inkcast.workflows.install as installing


def test_a_profile_built_again_is_installed_beside_the_old_with_a_word_about_their_one_name(
    inkcast, built, tmp_path, monkeypatch
):
    monkeypatch.setattr(installing, "_profiles_folder", lambda: tmp_path / "icc")
    old, path = built("RGB").icc.data, tmp_path / "gloss.icc"
    path.write_bytes(old)
    for _ in "first", "again":
        assert json.loads(inkcast("install", path, "--json").stdout)["namesakes"] == []
    (tmp_path / "icc" / "damaged.icm").write_bytes(old[:100])
    path.write_bytes(old[:24] + (2031).to_bytes(2) + old[26:])  # the year that it was made
    said = " ".join(inkcast("install", path).stdout.split())
    assert "gloss (2).icc" in said and "gloss.icc has that name too" in said
    assert (tmp_path / "icc" / "gloss.icc").read_bytes() == old
