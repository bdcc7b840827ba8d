import gzip
import json

import numpy as np
import pytest
from instances import planted_picture
from PIL import Image

import gpuheur as gh
from gpuheur.cli import main

BASES = np.array(list("ACGT"))
VERSE = "Swarms of small agents, each testing one letter, agree on where a phrase is hiding. " * 3


def bases(count, seed):
    return "".join(np.random.default_rng(seed).choice(BASES, count))


def mutated(sequence, seed, share=0.2):
    letters, random = np.array(list(sequence)), np.random.default_rng(seed)
    return "".join(
        np.where(random.random(len(letters)) < share, random.choice(BASES, len(letters)), letters)
    )


def reverse_complement(sequence):
    return sequence[::-1].translate(str.maketrans("ACGT", "TGCA"))


@pytest.mark.parametrize(
    ("text", "pattern", "offset", "value"),
    [
        ("a needle in a haystack", "haystick", 14, 7),
        (b"\x00\xff\x07\xfe\x01", b"\xfe\x01", 3, 2),
        ("naïve café, 北京 crème", "北京 creme", 12, 7),
        ("same", "same", 0, 4),
        ("xxxxxy", "y", 5, 1),
        ("".join(map(chr, range(1000, 3000))), "".join(map(chr, range(1500, 1900))), 500, 400),
    ],
    ids=range(6),
)
def test_the_best_offset(text, pattern, offset, value):
    result = gh.solve(gh.SequenceSearch(text, pattern), seed=0)
    assert (result.solution, result.value, result.found) == (offset, value, True)
    assert type(result.solution) is int


def test_a_pattern_with_a_thousand_copies_is_found():
    result = gh.solve(gh.SequenceSearch(VERSE * 400, "testing"), seed=0)
    assert (result.value, result.found) == (7, True)


def test_five_copies_on_both_strands_are_all_found_and_a_stranger_is_not():
    pattern, parts = bases(500, 0), [bases(40_000, seed) for seed in range(1, 7)]
    copies = [mutated(reverse_complement(pattern) if k % 2 else pattern, k) for k in range(5)]
    text = "".join(a + b for a, b in zip(parts, [*copies, ""], strict=True))
    result = gh.solve(gh.SequenceSearch(text, pattern, dna=True), seed=0)
    places = sorted((c.solution, c.labelled["strand"]) for c in result.clusters)
    assert places == [(40_500 * k + 40_000, "+-"[k % 2]) for k in range(5)]
    stranger = gh.solve(gh.SequenceSearch(text, bases(500, 9), dna=True), seed=0)
    assert (stranger.found, stranger.clusters, stranger.stop_reason) == (False, [], "exhausted")


def test_n_matches_nothing_and_a_match_never_spans_records():
    pattern = bases(60, 0)
    assert gh.SequenceSearch("acgNNu", "ACGNAT", dna=True, both_strands=False).evaluate(0) == 4
    records = {"a": bases(99, 1) + pattern[:30], "b": pattern[30:] + bases(99, 2), "c": "N" * 99}
    assert not gh.solve(gh.SequenceSearch(records, pattern, dna=True), seed=0).found


@pytest.mark.parametrize("save", [bytes, gzip.compress, lambda b: b.replace(b"\n", b"\r\n")])
def test_fasta_gives_the_record_and_position(tmp_path, save, capsys):
    second = bases(500, 2)
    wrapped = "\n".join(second[k : k + 70] for k in range(0, 500, 70)).lower()
    fasta = f";a comment\n>one first\n{bases(300, 1)}\n\n>two second\n{wrapped}"
    (tmp_path / "in.fa").write_bytes(save(fasta.encode()))
    (tmp_path / "q.fa").write_text(f">q\n{reverse_complement(second[123:223])}\n")
    assert main(["search", f"{tmp_path}/in.fa", f"{tmp_path}/q.fa", "--json", "--seed", "0"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["labelled"] == {"record": "two", "position": 123, "strand": "-"}
    assert (report["solution"], report["value"]) == (423, 100)


def test_the_command_line_says_when_nothing_is_found(tmp_path, capsys):
    (tmp_path / "verse.txt").write_text(VERSE)
    assert main(["search", f"{tmp_path}/verse.txt", "0123456789"]) == 1
    assert "NOT FOUND" in capsys.readouterr().out
    assert main(["search", f"{tmp_path}/verse.txt", "ONE LETTER", "--ignore-case"]) == 0
    assert "cluster" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (">a\nAC\n>a\nAC", "line 3: two records"),
        (">a\nAC\nA1C", "line 3: '1'"),
        (">a\nA", "needs 1 to 1"),
    ],
)
def test_bad_fasta(tmp_path, content, message):
    (tmp_path / "in.fa").write_text(content)
    with pytest.raises(ValueError, match=message):
        gh.SequenceSearch.from_file(tmp_path / "in.fa", "AC")


def test_a_published_genome(data):
    path = data / "sequences/lambda_virus.fa"
    pattern = mutated("".join(path.read_text().splitlines()[1:])[20_000:20_300], 0)
    assert gh.solve(gh.SequenceSearch.from_file(path, pattern), seed=0).solution == 20_000


@pytest.mark.parametrize("pose", [(80, 110, 130, 1.2), (150.5, 60, -179, 0.8), (40, 40, 0, 1)])
def test_a_template_is_located_through_noise_occlusion_and_a_change_of_light(pose):
    picture, template, _ = planted_picture(200, 48, pose)
    x, y, spread = int(pose[0]), int(pose[1]), picture.std()
    picture[y : y + 20, x : x + 20] = 0
    picture = 0.9 * picture + 0.2 + np.random.default_rng(0).normal(0, spread / 5, picture.shape)
    result = gh.solve(gh.ImageSearch(picture, template), seed=0)
    errors = result.solution - pose
    errors[2] = (errors[2] + 180) % 360 - 180
    assert result.found
    assert (np.abs(errors) < [1, 1, 3, 0.05]).all()


def test_an_unrelated_template_is_not_found():
    problem = gh.ImageSearch(planted_picture(200, 48)[0], planted_picture(200, 48, seed=1)[1])
    assert not gh.solve(problem, seed=0).found


def test_a_swarm_tracks_a_moving_target_with_less_work():
    picture, template, pose = planted_picture(300, 48)
    first = result = gh.solve(gh.ImageSearch(picture, template), seed=0)
    for shift in (3, 6, 9):
        frame = gh.ImageSearch(np.roll(picture, shift, axis=1), template)
        result = gh.solve(frame, initial=result.swarm, seed=shift)
        assert result.solution[:2] == pytest.approx((pose[0] + shift, pose[1]), abs=1)
        assert result.steps < first.steps


def test_image_files(tmp_path, capsys):
    picture, template, pose = planted_picture(120, 40)
    for name, part in (("scene.png", picture), ("part.jpg", template)):
        shades = (part - picture.min()) / np.ptp(picture) * 255
        Image.fromarray(shades.astype(np.uint8)).save(tmp_path / name)
    files = [f"{tmp_path}/scene.png", f"{tmp_path}/part.jpg"]
    assert main(["search", *files, "--angles", "-10,150", "--json", "--seed", "0"]) == 0
    assert json.loads(capsys.readouterr().out)["solution"] == pytest.approx(pose, abs=2)
    (tmp_path / "part.jpg").write_text("no picture")
    assert main(["search", *files]) == 2


@pytest.mark.parametrize(
    ("template", "options", "message"),
    [
        (np.ones((9, 9)), {}, "one shade"),
        (np.eye(4), {}, "at least 8 x 8"),
        (np.full((9, 9), np.nan), {}, r"template\[0, 0\] is nan"),
        (np.eye(9), {"scales": (2, 1)}, "least, greatest"),
        (np.ones(9), {}, "rows of grey"),
    ],
)
def test_bad_images(template, options, message):
    with pytest.raises(ValueError, match=message):
        gh.ImageSearch(np.eye(30), template, **options)
