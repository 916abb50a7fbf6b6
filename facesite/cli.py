"""The `facesite` command, which is also `manage.py`."""

import atexit
import gc
import os
import sys
from importlib import import_module
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class
from django.db import DatabaseError

from facesite.loading import suspend_garbage_collection
from facesite.output import guard_standard_output
from gallery.interruptions import interrupt_on_signals

OUR_APPS = ("facesite", "gallery", "recognition")
# The rest of Django's commands are for developers, who choose for themselves when to migrate.
DJANGO_COMMANDS_FOR_USERS = ("changepassword", "createsuperuser", "shell")


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "facesite.settings"
    try:
        with guard_standard_output():
            run(sys.argv[1:])
    except ImproperlyConfigured as error:
        sys.exit(str(error))
    except DatabaseError as error:
        sys.exit(f"The database could not be used: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


def run(arguments: list[str]) -> None:
    set_up(arguments)
    if arguments in ([], ["help"], ["-h"], ["--help"]):
        print(overview())
    elif arguments[0] == "runserver":
        sys.exit("runserver has no WebSockets and no worker. Use: facesite serve")
    elif arguments == ["--version"]:
        print(version("facesite"))
    else:
        if needs_database(arguments):
            import_module("facesite.database_setup").prepare_database()  # its models need django.setup() first
        execute_from_command_line(["facesite", *arguments])


def set_up(arguments: list[str]) -> None:
    with suspend_garbage_collection():
        django.setup()
        if arguments and (app := our_commands().get(arguments[0])):
            load_command_class(app, arguments[0])
            interrupt_on_signals()
            # Our commands close what they open, so Python need not spend a third of a second on freeing it all.
            atexit.register(gc.freeze)


def our_commands() -> dict[str, str]:
    return {name: app for name, app in sorted(get_commands().items()) if app.startswith(OUR_APPS)}


def needs_database(arguments: list[str]) -> bool:
    if {"-h", "--help"} & set(arguments):
        return False
    return arguments[0] in (*our_commands(), *DJANGO_COMMANDS_FOR_USERS)


def overview() -> str:
    summaries = {name: load_command_class(app, name).help for name, app in our_commands().items()}
    summaries["changepassword"] = "Sets a new password for the given username."
    lines = [f"  {name:<17}{summary.split('. ')[0].rstrip('.')}" for name, summary in sorted(summaries.items())]
    return "\n".join(["Usage: facesite COMMAND [--help]", "", *lines])
