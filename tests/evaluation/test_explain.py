import cv2
import numpy as np

from edged.evaluation.explain import explanation_png


def sheet(pictures):
    return cv2.imdecode(np.frombuffer(explanation_png(pictures), np.uint8), cv2.IMREAD_COLOR)


def test_every_picture_appears_in_its_own_colour():
    colours = [(250, 0, 10 * at) for at in range(7)]
    drawn = sheet([("Step", np.full((9, 5, 3), colour, np.uint8)) for colour in colours])
    assert all((drawn[..., ::-1] == colour).all(axis=2).any() for colour in colours)


def test_titles_are_drawn():
    picture = np.eye(4)
    assert (sheet([("Mask", picture)]) != sheet([("Vessels", picture)])).any()


def test_pictures_of_any_type_and_shape_get_a_tile_of_one_size():
    odd = [np.eye(3, dtype=bool), np.full((2, 2), np.nan), np.ones((1, 9000), np.uint16)]
    shapes = {sheet([("é " * 200, picture)]).shape for picture in [*odd, np.zeros((0, 4))]}
    assert shapes == {sheet([]).shape}
