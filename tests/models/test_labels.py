from shaftwise.models.labels import Labels


def test_the_healthy_label_and_classes_match_as_a_sheets_labels_do():
    given = Labels(healthy="no_fault", classes=["outer-race", "no fault"])
    found = given.completed(["No fault", "Outer race"])
    assert (found.healthy, found.classes) == ("No fault", ["Outer race", "No fault"])
