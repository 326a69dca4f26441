"""What every layer needs: errors, time, files and YAML."""
