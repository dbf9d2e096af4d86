"""params.yaml and dvc.lock, which copies from it, without what they say of one person."""

import io
import re
from collections.abc import Callable
from typing import Any

from ruamel.yaml import YAML, YAMLError

from gesture_models.dataset.forgetting.person import Person

_COMMENT = re.compile(r"(?<!\S)#.*")


def params_without(text: str, person: Person) -> str:
    edited = _edited(text, lambda params: _remove_from(params.get("sources") or {}, person))
    return _COMMENT.sub(lambda comment: person.redacted(comment[0]), edited)


def lock_without(text: str, person: Person, is_erased: Callable[[str], bool] = lambda output: False) -> str:
    """Also without each stage that has an erased output, so that DVC runs it again."""

    def remove(lock: Any) -> bool:
        stages, changed = lock.get("stages") or {}, False
        for name, stage in list(stages.items()):
            is_gone = any(is_erased(output["path"]) for output in stage.get("outs", ()))
            for key, value in stage.get("params", {}).get("params.yaml", {}).items():
                block, _, source = key.partition(".")
                if block == "sources":
                    changed |= _remove_from(sources := {source: value} if source else value, person)
                    is_gone |= not sources
            if is_gone:
                del stages[name]
                changed = True
        return changed

    return _edited(text, remove)


def _edited(text: str, edit: Callable[[Any], bool]) -> str:
    yaml = YAML()
    yaml.preserve_quotes, yaml.width = True, 4096
    try:
        document = yaml.load(text)
    except YAMLError:
        # A run may have stored a dvc.lock that was being written.
        return text
    if not (isinstance(document, dict) and edit(document)):
        return text
    yaml.dump(document, edited := io.StringIO())
    return edited.getvalue()


def _remove_from(sources: dict[str, Any], person: Person) -> bool:
    """Says whether there was anything to remove."""
    places = [(sources, name) for name in sources if name in person.whole_sources]
    for name, source in sources.items():
        people = source.get("people") or {}
        places += [(people, one) for one in people if person.is_named(str(one), name)]
        places += [(source, "person")] * person.is_named(str(source.get("person") or ""), name)
    for block, key in places:
        block.pop(key, None)
    return bool(places)
