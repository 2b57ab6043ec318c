"""What every layer uses: errors, typed parameters, safe writes and worker processes."""
