"""Under Pyodide: compress each file below /job with Zstandard, which the host's Python may be too old to have."""

from pathlib import Path

from compression import zstd

# Level 16 is the first with the optimal parser. Those after it gain little, and make the first build much slower.
OPTIONS: dict[int, int] = {
    zstd.CompressionParameter.compression_level: 16,
    zstd.CompressionParameter.window_log: 24,
    zstd.CompressionParameter.checksum_flag: 1,
}

for path in Path("/job").rglob("*"):
    if path.is_file():
        path.write_bytes(zstd.compress(path.read_bytes(), options=OPTIONS))
