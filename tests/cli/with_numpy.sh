#!/usr/bin/env bash
# Runs a Python that has NumPy. Debian's belongs to the system's, which may not be first on the path.
for python in python3 /usr/bin/python3; do
    "$python" -c 'import importlib.util as u; exit(not u.find_spec("numpy"))' && exec "$python" "$@"
done
echo "skipped: needs NumPy (Debian's python3-numpy)"
exit 77
