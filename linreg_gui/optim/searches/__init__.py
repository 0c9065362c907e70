"""Line searches, which choose the step length, one in each file."""
