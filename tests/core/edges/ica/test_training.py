from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from limner import InputError, archive
from limner.edges import Basis, dct_basis, denoise, mosaic, shipped_basis, train_basis
from limner.edges.ica.fastica import fixed_point_step, whiten
from limner.edges.ica.training import sample_patches
from limner.metrics.fidelity import psnr
from limner.steps import drain
from peers import scipy, skimage


@pytest.fixture(scope="module")
def trained(picture):
    return train_basis([picture], patches=3000, iterations=15)


def assert_orthogonal(basis):
    np.testing.assert_allclose(basis.matrix @ basis.matrix.T, np.eye(63), atol=1e-5)
    np.testing.assert_allclose(basis.matrix.sum(1), 0, atol=1e-5)


def test_fastica_recovers_mixed_sources(rng):
    sources = np.stack(
        [rng.laplace(size=8000), rng.uniform(-1, 1, 8000), np.sin(np.arange(8000)), rng.laplace(size=8000)]
    )
    mixed = rng.normal(size=(4, 4)) @ sources
    (white,), _ = drain(whiten([mixed], 1))
    unmixing = np.eye(4)
    for _ in range(30):
        unmixing = drain(fixed_point_step(unmixing, np.split(white, 4, axis=1)))
    assert (abs(np.corrcoef(sources, unmixing @ white)[:4, 4:]).max(1) > 0.995).all()


def test_bases_are_orthogonal_and_learned_ones_are_ordered(trained):
    for basis in (trained, shipped_basis()):
        assert_orthogonal(basis)
        assert (np.diff(basis.kurtosis) <= 0).all()
    assert_orthogonal(dct_basis())


def test_the_dct_basis_equals_scipys(rng, reference):
    patch = rng.random((8, 8))
    expected = reference(lambda: scipy.fft.dctn(patch, norm="ortho"))
    np.testing.assert_allclose(dct_basis().matrix @ patch.ravel(), expected.ravel()[1:], atol=1e-5)


def test_statistics_are_those_of_the_responses(trained, picture):
    codes = trained.matrix @ np.hstack(drain(sample_patches([picture], 3000, np.random.default_rng(0))))
    np.testing.assert_allclose(trained.deviation, np.sqrt((codes**2).mean(1)), rtol=1e-3)
    np.testing.assert_allclose(trained.kurtosis + 3, (codes**4).mean(1) / (codes**2).mean(1) ** 2, rtol=1e-3)
    counts = np.histogram(codes[5] / trained.deviation[5], 121, (-6.05, 6.05))[0]
    np.testing.assert_allclose(trained.histograms[5], counts / 3000, atol=1e-3)


def test_previews_show_the_filters_growing_sparse(picture):
    steps = [
        (now.fraction, now.preview and now.preview())
        for now in train_basis.steps([picture], patches=2000, iterations=8)
    ]
    sketches = [basis for _, basis in steps if basis]
    assert (np.diff([fraction for fraction, _ in steps]) > -1e-9).all()
    assert len(sketches) == 8
    assert sketches[-1].kurtosis.mean() > 1.2 * sketches[0].kurtosis.mean()
    assert mosaic(sketches[0]).shape == (73, 73)


def test_training_is_seeded_and_blind_to_scale_and_layout(picture):
    def train(images, **options):
        return train_basis(images, **{"patches": 500, "iterations": 1} | options).deviation

    expected = train([picture])
    np.testing.assert_allclose(train([1000 * picture + 7]), expected, rtol=0.05)
    np.testing.assert_allclose(train([np.dstack([picture] * 3)], channel_axis=-1), expected, rtol=0.05)
    np.testing.assert_array_equal(train(picture), expected)
    for option in ({"rng": 1}, {"patches": 600}, {"iterations": 2}):
        assert not np.array_equal(train([picture], **option), expected)


@pytest.mark.parametrize("image", [np.ones((20, 20)), np.tile(np.arange(20) % 3, (20, 1))], ids=["constant", "rank 2"])
@pytest.mark.parametrize("method", ["paper", "adaptive"])
def test_degenerate_patches_give_a_usable_basis(image, method, noisy):
    basis = Basis.from_bytes(train_basis([image], patches=200, iterations=3).to_bytes())
    assert_orthogonal(basis)
    assert np.isfinite(denoise(noisy[:30, :30], method=method, basis=basis)).all()


@pytest.mark.parametrize("method", ["paper", "adaptive"])
def test_a_users_basis_denoises(method, trained, picture, noisy):
    result = denoise(noisy, method=method, basis=trained)
    assert psnr(result, picture) > psnr(noisy, picture) + 5
    assert not np.allclose(result, denoise(noisy, method=method), atol=1e-3)


@pytest.mark.parametrize(
    ("images", "options", "message"),
    [
        ([], {}, "at least one"),
        ([np.ones((9, 9)), np.ones((4, 30))], {}, "image 2 is 4 × 30"),
        ([np.full((9, 9), np.nan)], {}, "NaN"),
        ([np.ones((9, 9, 3))], {}, "channel_axis"),
        ([np.ones((9, 9))], {"patches": 10**9}, "patches"),
    ],
)
def test_bad_training_input_is_named(images, options, message):
    with pytest.raises(InputError, match=message):
        train_basis(images, **options)


def test_a_saved_basis_loads_whole(trained, tmp_path):
    trained.save(tmp_path / "mine.basis")
    for name, value in vars(Basis.load(tmp_path / "mine.basis")).items():
        np.testing.assert_array_equal(value, getattr(trained, name))


def test_a_version_1_file_opens(picture, noisy):
    basis = Basis.load(Path(__file__).parent / "version1.basis")
    assert_orthogonal(basis)
    assert psnr(denoise(noisy, method="paper", basis=basis), picture) > psnr(noisy, picture) + 5


def test_damaged_and_foreign_files_are_refused(trained):
    changes = [
        {"filters": 2 * trained.filters},
        {"filters": trained.filters[:5]},
        {"deviation": 0 * trained.deviation},
        {"kurtosis": np.nan * trained.kurtosis},
        {"histograms": -trained.histograms},
    ]
    files = [replace(trained, **change).to_bytes() for change in changes]
    files += [
        b"",
        trained.to_bytes()[:-40],
        *(archive.pack(*head, {}, {}) for head in [("basis", 1), ("basis", 2), ("prior", 1)]),
    ]
    for data in files:
        with pytest.raises(InputError, match="basis"):
            Basis.from_bytes(data)


def test_the_mosaic_puts_each_filter_in_its_cell():
    basis = shipped_basis()
    np.testing.assert_allclose(
        mosaic(basis)[10:18, 19:27], 0.5 + 0.5 * basis.filters[10] / abs(basis.filters[10]).max(), atol=1e-6
    )


def test_a_refined_basis_denoises_images_like_its_own_better_than_cosines_even_if_learned_in_noise(rng, reference):
    page = reference(lambda: skimage.data.page()[:, 100:] / 255)
    noisy = page + rng.normal(0, 0.1, page.shape)
    options = {"patches": 10_000, "iterations": 15}
    bases = dct_basis(), train_basis([page], **options, refine=False), train_basis([page], **options)
    cosines, plain, refined, from_noise = (
        psnr(denoise(noisy, published=True, step=3, basis=basis), page)
        for basis in (*bases, train_basis([noisy], **options))
    )
    assert refined > max(plain + 0.2, cosines + 1)
    assert from_noise > cosines + 0.4
