# ./dev bench --python
source integrations/python/setup.sh
need_python bottleneck scipy mako # the last for PyOpenCL's reductions
build_package
PYTHONPATH=$PYTHONPATH:tuning "$python" integrations/python/benchmark/compare.py "$@"
