import io
import json
import zipfile

import numpy as np
import pytest

from limner import InputError, archive
from limner.archive import pack, unpack

META = {"name": '=1+1 <b>"é"', "steps": [{"beta": 90.5, "prior": None}]}
ARRAYS = {
    "../image": np.arange(12, dtype=">u2").reshape(3, 4).T,
    "mask": np.eye(3, dtype=bool),
    "none": np.zeros((0, 2)),
    "one": np.array(np.nan),
}


def rezip(changes, method=zipfile.ZIP_DEFLATED):
    """A valid archive with some members replaced."""
    stream = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(pack("prior", 1, META, ARRAYS))) as old,
        zipfile.ZipFile(stream, "w", method) as new,
    ):
        for name in old.namelist():
            new.writestr(name, changes.get(name, old.read(name)))
    return stream.getvalue()


def test_round_trip_is_exact_and_deterministic():
    data = pack("prior", 2, META, ARRAYS)
    version, meta, arrays = unpack(data, "prior", 3)
    assert (version, meta, list(arrays)) == (2, META, list(ARRAYS))
    for name, array in arrays.items():
        np.testing.assert_array_equal(array, ARRAYS[name], strict=True)
        assert array.flags.writeable
    assert pack("prior", 2, meta, arrays) == data


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "not a Limner prior"),
        (b"\x89PNG", "not a Limner prior"),
        (pack("prior", 2, {}, {}), "newer Limner"),
        (pack("basis", 1, {}, {}), "basis file, not a prior"),
        (pack("prior", 1, META, ARRAYS)[:-30], "damaged"),
        (b"PK\x05\x06" + bytes(18), "zip file, but not"),
        (rezip({"limner.json": "[" * 5000}), "damaged"),
        (rezip({"arrays/0.npy": b""}), "damaged"),
    ],
    ids=range(8),
)
def test_refusals_name_the_cause(data, cause):
    with pytest.raises(InputError, match=cause):
        unpack(data, "prior", 1)


def test_pickles_and_false_shapes_are_refused():
    pickled, vast = io.BytesIO(), io.BytesIO()
    np.save(pickled, np.array([{}], object))
    np.lib.format.write_array_header_1_0(vast, {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)})
    for stream, cause in ((pickled, "pickled"), (vast, "damaged")):
        with pytest.raises(InputError, match=cause):
            unpack(rezip({"arrays/0.npy": stream.getvalue()}), "prior", 1)


def test_a_bomb_is_refused_and_a_blank_image_is_not():
    with pytest.raises(InputError, match="would unpack to"):
        unpack(rezip({"arrays/0.npy": bytes(90 * 2**20)}), "prior", 1)
    blank = pack("prior", 1, {}, {"blank": np.zeros(90 * 2**20, np.uint8)})
    assert unpack(blank, "prior", 1)[2]["blank"].size == 90 * 2**20


def test_what_could_not_be_opened_is_not_saved(monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(InputError, match="too large to save"):
        pack("prior", 1, {}, {"image": np.zeros(1000)})


def test_fuzzed_bytes_give_the_original_or_a_refusal(mutations):
    opened = 0
    for data in mutations(pack("prior", 1, META, ARRAYS), 1500):
        try:
            _, meta, arrays = unpack(data, "prior", 1)
        except InputError:
            continue
        assert meta == META
        np.testing.assert_equal(arrays, ARRAYS)
        opened += 1
    assert 20 < opened < 750  # Changes to dates and other unused fields do no harm.


def test_fuzzed_members_give_a_result_or_a_refusal(mutations):
    with zipfile.ZipFile(io.BytesIO(rezip({}))) as original:
        manifest, array = original.read("limner.json"), original.read("arrays/0.npy")
    changes = [{"limner.json": text} for text in mutations(manifest, 200)]
    changes += [{"arrays/0.npy": content} for content in mutations(array, 200)]
    for key in ("kind", "version", "arrays", "meta"):
        for value in (None, True, -1, 1.5, "x", [], [[]], {}):
            changes.append({"limner.json": json.dumps(json.loads(manifest) | {key: value})})
    opened = 0
    for change in changes:
        try:
            version, meta, arrays = unpack(rezip(change), "prior", 1)
        except InputError:
            continue
        assert version == 1 and isinstance(meta, dict) and all(isinstance(name, str) for name in arrays)
        opened += 1
    assert 5 < opened < len(changes) / 2
