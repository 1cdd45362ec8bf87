"""Times clpool beside other libraries; docs/performance.md has the method."""
