"""Code that runs inside the guest, or inside a plain process."""
