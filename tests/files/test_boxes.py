import numpy as np
import pytest

from facetracks.core.errors import InputError
from facetracks.files.boxes import read_boxes

HEADER = "time,track,x,y,w,h,lip_motion,thread\n"


def test_rows_keep_their_order_and_tracks_their_ids(tmp_path):
    (path := tmp_path / "a.csv").write_text(HEADER + "2,face 9,1,2,3,4,,\n1,007,5,6,7,8,0.5,t\n3,face 9,1,2,3,4,1,-1\n")
    boxes = read_boxes(path)
    assert (boxes.time.tolist(), boxes.track.tolist(), boxes.ids) == ([2, 1, 3], [0, 1, 0], ["face 9", "007"])
    assert (boxes.box[1].tolist(), boxes.thread.tolist()) == ([5, 6, 7, 8], [-1, 0])
    np.testing.assert_array_equal(boxes.lip_motion, [np.nan, 0.5, 1])


def test_lip_motion_and_threads_are_optional(tmp_path):
    (path := tmp_path / "a.csv").write_text("Time;Track;X;Y;Width;Height\n0,5;a;1;2;3;4\n")
    boxes = read_boxes(path)
    assert (boxes.time[0], boxes.thread[0], np.isnan(boxes.lip_motion[0])) == (0.5, -1, True)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("1,,1,2,3,4,,", "the track is empty"),
        ("1,a,1,2,0,4,,", "more than 0"),
        ("1,a,1e300,2,3,4,,", "over the limit"),
        ("1700000000,a,1,2,3,4,,", "give seconds"),
        ("soon,a,1,2,3,4,,", "not a number"),
        ("1,b,1,2,3,4,,1", "another thread"),
    ],
)
def test_a_bad_row_is_named(tmp_path, row, cause):
    (path := tmp_path / "a.csv").write_text(f"{HEADER}{row}\n2,b,1,2,3,4,,2\n")
    with pytest.raises(InputError, match=f"line 2: .*{cause}"):
        read_boxes(path)
