def test_the_frames_have_their_columns_and_offsets_fit(reports):
    assert list(reports.resources)[:5] == ["resource", "source", "title", "date", "status"]
    assert list(reports.segments) == ["resource", "segment", "paragraph", "text"]
    table = reports.attributes.merge(reports.texts, on=["resource", "segment", "text_id"])
    people = table[table["category_x"] == "person"]
    assert [row.text[row.start : row.start + row.length] for row in people.itertuples()] == [
        "Ada",
        "Bo",
        "Bo",
        "Ada",
        "Cy",
    ]
    assert reports.attributes.query("category == 'site'")["segment"].isna().all()


def test_evidence_pages_and_its_spans_fit_joined_text(reports):
    assert reports.evidence("ladder", top=2, offset=1)["resource"].tolist() == ["a", "c"]
    row = reports.per("resource").evidence("ada", "bo", spans=True).loc[0]
    assert [row["text"][start:end] for start, end, *_ in row["spans"]] == [
        "ladder",
        "slipped",
        "Ada",
        "fell",
        "ladder",
        "Bo",
        "came",
    ]
    assert row["unplaced"] == ["site:north"]
