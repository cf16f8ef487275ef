Q = dict(sig=1.0)


def merge_pieces(pieces, count, depth, image, steps, split):
    yield from ()
    return pieces
