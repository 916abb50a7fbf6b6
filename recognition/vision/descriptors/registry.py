"""Descriptors by name."""

from collections.abc import Iterator, Mapping

from recognition.vision.descriptors.descriptor import Descriptor


class DescriptorRegistry(Mapping[str, Descriptor]):
    def __init__(self, default: Descriptor, *others: Descriptor) -> None:
        self.default = default
        self._descriptors: dict[str, Descriptor] = {}
        for descriptor in (default, *others):
            self.register_descriptor(descriptor)

    def register_descriptor(self, descriptor: Descriptor) -> None:
        if descriptor.name in self._descriptors:
            raise ValueError(f"A descriptor named {descriptor.name!r} is already registered.")
        self._descriptors[descriptor.name] = descriptor

    def __getitem__(self, name: str) -> Descriptor:
        return self._descriptors[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._descriptors)

    def __len__(self) -> int:
        return len(self._descriptors)
