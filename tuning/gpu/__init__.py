"""What `./dev gpu` and `./dev gpu-static` run; docs/gpu.md describes both."""
