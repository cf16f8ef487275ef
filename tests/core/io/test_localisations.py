import numpy as np
import pytest

from limner import InputError
from limner.io import read_localisations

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
        ("x;y\n1,5;2.5", "Line 2 has"),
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
