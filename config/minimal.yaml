# The least that works. example.yaml shows every key.
cameras:
  yard:
    source: rtsp://192.0.2.10/stream2
