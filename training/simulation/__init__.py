"""Makes training samples: real footage, with smoke and nuisances drawn over it."""
