import pytest

from facetracks.core.errors import InputError
from facetracks.text import read_cast_list

TABLES = """
[aliases]
"Margot Vane" = ["The Keeper"]
[attributes]
Tobias = { Gender = " man ", age = 40, lead = true, actor = "" }
[attributes."the keeper"]
gender =\N{NO-BREAK SPACE}"Man"
"""


def test_attributes_are_text_under_their_characters_name_and_list_no_name(saved):
    cast = read_cast_list(saved("cast.toml", TABLES))
    assert cast.attributes == {
        "Tobias": {"gender": "man", "age": "40", "lead": "true"},
        "Margot Vane": {"gender": "man"},
    }
    assert set(cast.names.values()) == {"Margot Vane"}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('attributes = ["woman"]', "must be a table"),
        ('[attributes]\nAda = "woman"', "'Ada' under .* must be a character"),
        ('[attributes]\nnames = ["Ada"]', "move it above"),
        ('[attributes.Dr.Ada]\ngender = "woman"', "a name with a dot needs quotes"),
        ('[attributes]\nAda = { actor = ["A", "B"] }', "one value"),
        ("[attributes]\nAda = { age = 1 }\nADA = { Age = 2 }", "two values for 'Age'"),
    ],
)
def test_refusals_name_the_cause(saved, text, cause):
    with pytest.raises(InputError, match=cause):
        read_cast_list(saved("cast.toml", text))
