"""Where the site listens, and by which names it can be reached."""

import errno
import re
import socket
from ipaddress import ip_address

import psutil
from django.core.management import CommandError


def open_listener(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        return socket.create_server((host, port), family=family, backlog=1024)
    except OverflowError as error:
        raise CommandError("The port must be a number from 0 to 65535.") from error
    except OSError as error:
        if error.errno == errno.EADDRINUSE:
            advice = f"Stop the program that has it, or choose another, as in: --port {port + 1}"
            raise CommandError(f"Port {port} is already in use. {advice}") from error
        raise CommandError(f"Cannot listen on {host}, port {port}: {error.strerror}") from error


def get_lan_hosts(bound: str) -> list[str]:
    """This machine's addresses and names, the likeliest to work from a phone first."""
    addresses = get_lan_addresses() if ip_address(bound).is_unspecified else [bound]
    # Never the bare host name: a certificate authority for a machine called "app" could vouch for all of .app.
    label = socket.gethostname().split(".")[0].lower()
    names = [f"{label}.local"] if re.fullmatch(r"[a-z0-9-]+", label) else []
    return list(dict.fromkeys([*addresses, *names, "localhost", "127.0.0.1"]))


def get_lan_addresses() -> list[str]:
    up = {name for name, status in psutil.net_if_stats().items() if status.isup}
    found = [
        ip_address(each.address)
        for name, addresses in psutil.net_if_addrs().items()
        for each in addresses
        if name in up and each.family == socket.AF_INET
    ]
    usable = [str(each) for each in found if not each.is_loopback and not each.is_link_local]
    # Home networks are mostly 192.168, and container bridges mostly 172.
    return sorted(usable, key=lambda address: (not address.startswith("192.168."), address.startswith("172.")))


def format_url_host(host: str) -> str:
    return f"[{host}]" if ":" in host else host
