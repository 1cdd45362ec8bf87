executable('gpu_probe', 'probe.c', dependencies: internal_dep, build_by_default: false)
