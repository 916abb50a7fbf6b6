import contextlib

from recognition.live.websocket.connection_slots import (
    acquire_connection_slot,
    release_stale_slots,
)


def test_addresses_have_their_own_limits_and_an_ipv6_network_counts_once():
    with contextlib.ExitStack() as slots:
        assert all(slots.enter_context(acquire_connection_slot(f"2001:db8::{n:x}")) for n in range(64))
        assert not slots.enter_context(acquire_connection_slot("2001:db8::ffff"))
        assert slots.enter_context(acquire_connection_slot("2001:db8:0:1::1"))
        assert slots.enter_context(acquire_connection_slot("::ffff:192.0.2.1"))


def test_only_the_seats_of_dead_processes_are_freed(settings):
    with acquire_connection_slot("192.0.2.1"):
        [slot] = (settings.DATA_DIR / "cameras").iterdir()
        owner, mark, _ = slot.name.split("_")
        slot.with_name(f"{owner}_{mark.split('-')[0]}-1.00_same-id-earlier-life").touch()
        release_stale_slots()
        assert list(slot.parent.iterdir()) == [slot]
        assert "192.0.2.1" not in slot.name
    assert not slot.exists()
