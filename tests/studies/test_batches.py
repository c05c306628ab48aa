from shaftwise.studies.batches import MOST_BYTES, MOST_FILES, batches

SIZES = {f"run {number}.wav": 1000 for number in range(3000)}


def test_every_file_is_in_one_of_a_few_bounded_batches():
    found = batches(SIZES)
    assert sorted(file for files in found.values() for file in files) == sorted(SIZES)
    assert max(map(len, found.values())) <= MOST_FILES
    assert len(found) <= 3 * len(SIZES) / MOST_FILES


def test_adding_a_file_changes_one_batch():
    before, after = batches(SIZES), batches(SIZES | {"new.wav": 1000})
    assert sum(after.get(name) != files for name, files in before.items()) == 1


def test_huge_files_get_a_batch_each():
    found = batches(dict.fromkeys("abc", 2 * MOST_BYTES))
    assert sorted(found.values()) == [["a"], ["b"], ["c"]]


def test_a_few_short_recordings_share_a_job_and_a_hundred_do_not():
    files = list(SIZES.items())
    assert [len(batches(dict(files[:count]))) for count in (20, 100, 400)] == [1, 2, 4]
