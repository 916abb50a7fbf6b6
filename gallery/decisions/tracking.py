"""Which models have deletions and restrictions that outlast a restore, and how their rows are identified."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db.models import Model, QuerySet

# Given a field's restored value and its last recorded value, returns the one to keep.
type Resolver = Callable[[Any, Any], Any]


@dataclass(frozen=True)
class TrackedModel:
    model: type[Model]
    # Immutable, and unique across sites. An integer id is neither: other sites have it too, and a restore frees it.
    key_fields: Sequence[str]
    resolvers: Mapping[str, Resolver] = field(default_factory=dict)  # by field name
    delete_rows: Callable[[QuerySet], object] = lambda rows: rows.delete()

    def get_all_rows(self, database_alias: str | None = None) -> QuerySet:
        return self.model._base_manager.using(database_alias)


TRACKED_MODELS: dict[type[Model], TrackedModel] = {}


def read_rows_by_subject(rows: QuerySet, *field_names: str) -> dict[str, dict[str, Any]]:
    """The primary key and `field_names` of each row, by its subject: a digest that is the same in every backup."""
    key_fields = TRACKED_MODELS[rows.model].key_fields
    label = rows.model._meta.db_table
    return {
        hashlib.sha256(" ".join([label, *(str(row[name]) for name in key_fields)]).encode()).hexdigest(): row
        for row in rows.values(*{"pk", *key_fields, *field_names})
    }


def get_subject(instance: Model) -> str:
    [subject] = read_rows_by_subject(type(instance)._base_manager.filter(pk=instance.pk))
    return subject


def keep_recorded(restored_value: Any, recorded_value: Any) -> Any:
    return recorded_value


def keep_strictest(*values_by_strictness: str) -> Resolver:
    """A resolver for a choice field whose values are given from the most permissive to the strictest."""
    return lambda *values: max(values, key=values_by_strictness.index)
