set(loopcast_release 0.1.0)
