import numpy as np
import pandas as pd
import pytest
from PIL import Image

from helpers import picture
from skewlab.base.errors import SkewlabError
from skewlab.data.duplicates import image_links
from skewlab.data.images import MAX_IMAGES, import_images, open_image
from skewlab.studies.file import read_user_data

pytestmark = pytest.mark.usefixtures("in_one_process")


def imported(folder):
    return import_images(pd.Series(sorted(map(str, folder.iterdir()))), None)


def test_every_form_of_an_image_opens_as_the_same_picture(tmp_path):
    image, turned = picture(0), Image.Exif()
    turned[0x0112] = 6
    image.save(tmp_path / "a.png")
    image.save(tmp_path / "b.webp", quality=95)
    image.convert("CMYK").save(tmp_path / "c.jpg", quality=95)
    image.convert("RGBA").save(tmp_path / "d.png")
    image.rotate(90, expand=True).save(tmp_path / "e.jpg", exif=turned, quality=95)
    for path in tmp_path.iterdir():
        assert abs(np.asarray(open_image(path), float) - np.asarray(image)).mean() < 4, path


def test_grey_deep_and_transparent_images(tmp_path):
    Image.new("L", (9, 9), 100).save(tmp_path / "grey.png")
    Image.fromarray(np.full((9, 9), 100 * 256, np.uint16)).save(tmp_path / "deep.png")
    Image.new("RGBA", (9, 9), (0, 0, 0, 0)).save(tmp_path / "clear.png")
    corners = [open_image(tmp_path / f"{name}.png").getpixel((0, 0)) for name in ("grey", "deep", "clear")]
    assert corners == [(100,) * 3, (100,) * 3, (255,) * 3]


def test_resized_and_re_encoded_copies_link_and_others_do_not(tmp_path):
    for number in range(60):
        picture(number, size=(200, 300)).save(tmp_path / f"{number:02}.png")
    picture(0, size=(200, 300)).resize((50, 75)).save(tmp_path / "60.jpg", quality=60)
    assert image_links(imported(tmp_path)).tolist() == [[0, 60]]


def test_broken_images_are_marked_and_enormous_ones_refused(tmp_path):
    picture(0).save(tmp_path / "a.jpg")
    (tmp_path / "b.jpg").write_bytes((tmp_path / "a.jpg").read_bytes()[:-200])
    (tmp_path / "c.jpg").write_text("<html>")
    assert (imported(tmp_path)["image"] == "").tolist() == [False, True, True]
    Image.new("1", (10_000, 9_000)).save(tmp_path / "d.png")
    with pytest.raises(SkewlabError, match=r"d\.png has over 80 million pixels"):
        imported(tmp_path)


def test_too_many_images_are_refused_before_any_is_opened(tmp_path):
    (path := tmp_path / "t.csv").write_text("image,label\n" + "missing.png,a\n" * (MAX_IMAGES + 1))
    with pytest.raises(SkewlabError, match="300,001 images, and the limit is 300,000"):
        read_user_data(path, ["image"], "image")
