"""npm's `skills`, the program behind `npx skills add`, on the Node release that it needs."""

import os
import shutil

import pytest

from support.hermes import CACHE, INSTALLER_ENV, built_once, run

PACKAGES = ("node@22", "skills@1.7.4")


def skills(*arguments):
    npm = shutil.which("npm")
    if not npm:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("npm is not installed")

    def build(folder):
        folder.mkdir()
        options = ("--no-audit", "--no-fund", "--cache", CACHE / "npm", "--prefix", folder)
        run(npm, "install", *options, *PACKAGES, env=INSTALLER_ENV, cwd=folder, timeout=900, check=True)

    modules = built_once("npm-skills", PACKAGES, build) / "node_modules"
    node = shutil.which("node", path=modules / "node" / "bin")
    return run(node, modules / "skills" / "bin" / "cli.mjs", *arguments, check=True)
