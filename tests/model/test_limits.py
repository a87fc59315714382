import pytest

from influence.model.budget.limits import Limits
from influence.model.budget.units import read_size, show_bytes, show_seconds
from influence.model.errors import InfluenceError, LimitError


@pytest.mark.parametrize(("text", "size"), [("2GB", 2**31), ("512 MiB", 2**29), ("1.5k", 1536), (1e20, 1e20), (7, 7)])
def test_read_size(text, size):
    assert read_size(text) == size


@pytest.mark.parametrize("text", ["", "0", "-1GB", "lots", "2 GBs", "nan"])
def test_a_bad_size_is_refused(text):
    with pytest.raises(InfluenceError, match="500MB"):
        read_size(text)


@pytest.mark.parametrize("seconds", [0, -1, float("nan")])
def test_a_bad_time_limit_is_refused(seconds):
    with pytest.raises(InfluenceError, match="positive"):
        Limits.of(time_limit=seconds)


def test_a_refusal_names_the_need_and_the_limit():
    limits = Limits.of("1MB", 10)
    limits.require("it", memory=2**20, seconds=10)
    with pytest.raises(LimitError, match=r"need 2 MiB of memory, over the limit of 1 MiB; raise max_memory"):
        limits.require("it", memory=2**21)
    with pytest.raises(LimitError, match=r"about 5 hours, over the limit of 10 s; raise time_limit"):
        limits.require("it", seconds=18_000)


def test_sizes_and_times_read_well():
    assert list(map(show_bytes, [12, 1023, 10**400])) == ["12 B", "0.999 KiB", "more than 1e300 bytes"]
    assert list(map(show_seconds, [0.002, 0.0999, 2.5, 600])) == ["2 ms", "100 ms", "2.5 s", "10 minutes"]
    assert (show_bytes(999.7 * 1024), show_seconds(1500 * 31_557_600)) == ("1,000 KiB", "1,500 years")
