import tracemalloc

import numpy as np
import pytest

from limner import InputError
from limner.io import read_localisation_table, read_localisations

POINTS = [[2000.25, 1000.5], [4.0, 3.125]]


@pytest.mark.parametrize(
    "text",
    [
        "x,y\n1000.5,2000.25\n3.125,4",
        '\ufeff"frame","X [nm]","Y [nm]"\r\n1,1000.5,2000.25\r\n\r\n,,\r\n2,3.125,4\r\n',
        "sep=;\nCell 3; x; y\n\ny;x\n2000,25;1000,5\n4;3,125\nTotal;9",
        "# saved on 1/11/2020, 4:19\n# x y\n  1000.5   2000.25\n# drift corrected\n3.125 4",
        "id\tPosition X (µm)\tPosition Y (um)\n1\t1.0005\t2.00025\n2\t3.125e-3\t0.004",
        "x [nm] y [nm]\n1000.5 2000.25\n3.125 4",
        'x_nm,y_nm,z_nm\n"1,000.5","2,000.25",\nNaN,NaN,\n3.125,4,',
        "x;y\n1.000,5;2 000,25\nx;y\n3,125;4",
        "x,y\nµm,µm\n1.0005,2.00025\n0.003125,0.004",
        "label,x,y\nCounterstain,1000.5,2000.25\nSUMO1,3.125,4\nMean (n=2):,501.8,1002.1",
        "x [um],y\n1.0005,2.00025\n0.003125,0.004",
        "x [px],y [px],x [nm],y [nm]\n10,20,1000.5,2000.25\n0.03,0.04,3.125,4",
        '"x" "y"\n"7" 1000.5 2000.25\n"12" 3.125 4',
        "x\ty\n1\t1000.5\t2000.25\n2\t3.125\t4",
        '"","x..nm.","y..nm."\n"1",1000.5,2000.25\n"2",3.125,4',
        '"id,""x [nm]"",""y [nm]"""\n1,1000.5,2000.25\n"2,3.125,4"',
        '"id,""x [nm]"",""y [nm]""",,\n1,1000.5,2000.25\n2,3.125,4',
        "Channel Name\tX\tY\tXc\tYc\n647\t1010\t1990\t1000.5\t2000.25\n647\t9\t1\t3.125\t4",
        "x,y,xc,yc\n1000.5,2000.25,7,7\n3.125,4,7,7",
        '# <localizations><field identifier="Position-0-0" unit="nanometer" /><field identifier="Position-1-0" '
        'unit="nanometer" /><field identifier="Amplitude-0-0" /></localizations>\n1000.5 2000.25 9\n3.125 4 9',
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_tables_as_people_save_them(text, encoding):
    np.testing.assert_allclose(read_localisations(text.encode(encoding)), POINTS)


def test_depth_and_options():
    assert read_localisations(b"z,x,y\n-3,1,2").tolist() == [[2, 1, -3]]
    assert read_localisations(b"x,y\n1,2", unit="um").tolist() == [[2000, 1000]]
    assert read_localisations(b"x [px],y [px]\n1,2", pixel_size=160).tolist() == [[320, 160]]
    assert read_localisations(b"x;y\n1,234;2", decimal=",").tolist() == [[2, 1.234]]
    assert read_localisations(b"x;y\n1,234;2", decimal=".").tolist() == [[2, 1234]]


def test_a_point_before_three_digits_is_settled_by_the_rest_of_the_table():
    assert read_localisations(b"x;y\n6.390;998", decimal=",").tolist() == [[998, 6390]]
    assert read_localisations(b"x,y\n6.390,998").tolist() == [[998, 6.39]]
    assert read_localisations(b"x\ty\n6.390\t2.355").tolist() == [[2.355, 6.39]]
    doubtful = "x;y\n" + "6.390;998\n" * 15_000
    assert read_localisations(f"{doubtful}1;2,5".encode())[[0, -1]].tolist() == [[998, 6390], [2.5, 1]]
    assert read_localisations(f"{doubtful}1;2.5".encode())[[0, -1]].tolist() == [[998, 6.39], [2.5, 1]]


def test_picasso_has_camera_pixels_across_and_nanometres_in_depth():
    picasso = b"frame,x,y,photons,lpx,lpy,z\n0,1.5,2,900,0.1,0.1,-40"
    assert read_localisations(picasso, pixel_size=130).tolist() == [[260, 195, -40]]
    assert read_localisations(picasso, unit="nm").tolist() == [[2, 1.5, -40]]
    unknown = read_localisation_table(b"x [px],y [px],z\n1,2,3")
    assert unknown.positions(pixel_size=100, axes="yx").tolist() == [[200, 100]]
    assert unknown.positions(pixel_size=100, unit="nm").tolist() == [[200, 100, 3]]
    with pytest.raises(InputError, match="z names no unit"):
        unknown.positions(pixel_size=100)


def test_nikons_channels_stay_apart_and_what_was_chosen_is_said():
    rows = ["Channel Name,X,Y,Xc,Yc,Z,Zc", "561,0,0,1,2,0,3", "lost,,,,,,", "647,0,0,4,5,0,6", "647,0,0,7,8,0,9"]
    data = "\n".join([*rows, "Total,0,0,12,15,0,18"]).encode()
    assert read_localisations(data, channel=647).tolist() == [[5, 4, 6], [8, 7, 9]]
    table = read_localisation_table(data)
    assert (table.channels, table.channel_index.tolist()) == (("647", "561"), [1, 0, 0])
    assert "drift-corrected columns Xc, Yc, Zc" in table.notices[0] and "line 6" in table.notices[1]
    with pytest.raises(InputError, match=r"no channel '488'\. It has '647', '561'"):
        read_localisations(data, channel=488)


@pytest.mark.parametrize(
    ("row", "added"),
    [("", []), ("Sum,5,6,0", []), ("#9,5,6,0", []), ("9,nan,nan,0", []), ('"9,1",5,6,0', [[6, 5]]), ("9,5", None)],
)
def test_a_row_deep_in_a_long_table_is_read_as_one_at_its_top(row, added, rng):
    points = rng.integers(0, 10**6, (3000, 2)) / 100
    lines = [f"{at},{x},{y},{at % 3}" for at, (y, x) in enumerate(points.tolist())]
    data = "\n".join(["id,x,y,channel", *lines, row, lines[0]]).encode()
    if added is None:
        with pytest.raises(InputError, match="Line 3002 has 2 values"):
            read_localisation_table(data)
    else:
        assert read_localisations(data, channel=0).tolist() == [*points[::3].tolist(), *added, points[0].tolist()]


def test_memory_follows_the_points_and_not_the_text():
    data = b"frame,x,y,z,photons\n" + b"1,24840.78095,20471.75758,-21.8435,4086\n" * 100_000
    tracemalloc.start()
    points = read_localisations(data)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 3 * points.nbytes


@pytest.mark.parametrize(
    ("name", "options", "count", "first"),
    [
        ("Elyra_dstorm_data.txt", {}, 15, [23502.1, 15850.6]),
        ("Nanoimager_dstorm_data.csv", {"channel": 1}, 5, [3575.894531, 3237.638672, 0]),
        ("Thunderstorm_dstorm_data.csv", {}, 19, [26344.7124618434, 1320.109670647555]),
        ("rapidSTORM_dstorm_data.txt", {}, 14, [24533.5, 9657.4]),
    ],
)
def test_tables_from_instruments(shared_data, name, options, count, first):
    points = read_localisations(shared_data / "instruments" / name, **options)
    assert (len(points), points[0].tolist()) == (count, first)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "No header"),
        ("1,2,3\n4,5,6", "No header"),
        ("x,y\n", "no positions"),
        ("x,y\n1,2\n3,oops", "Line 3 has 'oops'"),
        ("x,y\n1,2\n3,", "Line 3 lacks"),
        ("x,y\n1,2\n#DIV/0!,4", "Line 3 has"),
        ("x,y\n1,5,2,5", "Line 2 has 4 values"),
        ("x;y\n1,234;2", "decimals or thousands"),
        ("x;y\n6.390;2.355\n998;10.238", "Line 2 has '2.355', in which the point may mark decimals or thousands"),
        ("x;y\n6.390;2.355", "decimals or thousands"),
        ("x\ty\n6.390\t2.355\n998\t10.238", "decimals or thousands"),
        ("x;y\n1,5;2.5", "Line 2 has"),
        ("x,y,z\n1,2,\n3,4,5", "Line 2 lacks"),
        ("frame,x,y,lpx,lpy\n0,1.5,2,0.1,0.1", "camera's pixel size"),
        ("channel,x,y\n0,1,2\n1,3,4", "several channels: '0', '1'"),
        ("id x y\n1 5 6 7\n2 5 6 7", "Line 2 has 4 values"),
        ("x [px],y [px]\n1,2", "pixel size"),
        ("x [ft],y [ft]\n1,2", "'ft' is unknown"),
        ("x,y,x\n1,2,3", "two columns"),
        ("PK\x03\x04", "workbook"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(InputError, match=cause):
        read_localisations(text.encode())


def test_fuzzed_tables_give_positions_or_a_refusal(mutations):
    clean = b'# title\n"frame","x [nm]","y [um]",z\n1,1000.5,2000.25,-3\n2,3.125,4e2,5\n'
    opened = 0
    for data in (*mutations(clean, 500), *mutations(clean, 1500, b'0123456789,;.\t\n\r "#-+exyz[]\0')):
        try:
            points = read_localisations(data)
        except InputError as error:
            assert error.__cause__ is None, data
            continue
        assert points.shape[1] in (2, 3) and len(points) and np.isfinite(points).all(), data
        opened += 1
    assert opened > 100


@pytest.mark.parametrize(("rest", "reason"), [(bytes(2**19), "damaged"), (b"some words\n" * 2000, "words")], ids=[0, 1])
def test_a_table_that_turns_into_something_else_is_refused(rest, reason):
    with pytest.raises(InputError, match=reason):
        read_localisations(b"x,y\n1,2\n" + rest)
