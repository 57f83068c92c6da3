"""The monitor with FFmpeg's socket timeout in place of PyAV's, for `benchmarks.cameras`."""

import av

from monitor.cli import main

_open = av.open


def open_with_socket_timeout(*arguments, timeout=None, **options):
    if timeout:
        options["container_options"]["timeout"] = str(round(timeout[1] * 1e6))
    return _open(*arguments, **options)


if __name__ == "__main__":
    av.open = open_with_socket_timeout
    main()
