"""Settings for code that tests run in their own process: never the developer's model, database or data."""

import atexit
import os
import shutil
import tempfile

from tests.harness.environment import is_own_setting

for _name in [name for name in os.environ if is_own_setting(name)]:
    del os.environ[_name]
os.environ |= {"ENV_FILE": "", "DATA_DIR": tempfile.mkdtemp(prefix="jzo2o-test-")}
atexit.register(shutil.rmtree, os.environ["DATA_DIR"], ignore_errors=True)

from jzo2o_ai.settings import *  # noqa: E402, F403
