## Settings for smoke-monitor. Put in your camera's address, then:
##   smoke-monitor check THIS_FILE
##   smoke-monitor run THIS_FILE
## To use a setting, remove the "# " before it. Values are the defaults, or examples where marked.
## Indent with spaces. Paths are relative to this file. ${NAME} is an environment variable.

version: 1

cameras:
  yard:
    ## An RTSP or HTTP address, a USB camera's number, or a video file.
    ## Prefer the camera's sub-stream: 640 x 360 is enough, and far cheaper to decode.
    source: rtsp://192.0.2.10/stream2
    # username: viewer               # example
    # password: ${YARD_PASSWORD}     # example; put a literal password in 'single quotes'
    # transport: tcp                 # or udp
    # key_frames_only: false         # true costs far less and sees smoke later
    # hardware_decoding: cuda        # example; or qsv, d3d11va, ...

    ## Zones are easiest to draw on the web page. Corners are [x, y], from [0, 0] at the top left
    ## to [1, 1] at the bottom right. With no zones, the whole view is watched.
    # zones:                         # example
    #   dock:
    #     polygon: [[0.1, 0.3], [0.9, 0.3], [0.9, 1], [0.1, 1]]
    #     alerts: {alarm_area: 0.5%}
    # ignore:                        # example
    #   chimney: [[0.8, 0], [1, 0], [1, 0.3], [0.8, 0.3]]

    ## A camera can override any key of the two sections below.
    # detection: {sensitivity: high} # example
    # alerts: {alarm_area: 2%}       # example

detection:
  # profile: site                    # or lookout: distant wildfire, a frame a minute
  # sensitivity: normal              # low, normal or high
  # fps: 5                           # frames analysed each second

## Areas are parts of the whole picture: 1% and 0.01 are the same.
## The lookout profile has other defaults, for as long as these lines stay commented out.
alerts:
  # alarm_area: 1%
  # warning_area: 0.5%               # example; half the alarm area unless stated
  # confirm_seconds: 3               # how long smoke must stay in one place
  # clear_seconds: 30                # how long it must be gone
  # hysteresis: 50%                  # how far below a threshold it must fall to count as gone
  # growth_per_second: 0.2%          # example; a warning that grows this fast becomes an alarm

## Events, snapshots and clips. The oldest go first.
storage:
  # path: recordings
  # keep_days: 30
  # max_gigabytes: 10
  # clip_before_seconds: 10
  # clip_after_seconds: 20

web:
  # enabled: true
  # host: 127.0.0.1                  # 0.0.0.0 lets other computers in, and needs a password
  # port: 8750
  # password: ${WEB_PASSWORD}        # example
  # allowed_hosts: [smoke.example.org] # example; further names that browsers use for this PC
  # tls:                             # example
  #   certificate: certificate.pem
  #   key: key.pem

## Nobody is told of an alarm until there is a destination. Try them with: check --send
notify:
  # reminder_seconds: 300            # repeats an unacknowledged alarm; 0 never does
  destinations:
    # phone:                         # example; email, Telegram, ntfy: any Apprise URL
    #   apprise: ${PHONE_URL}
    #   events: [alarm, reminder, clear, fault, restored]
    #   snapshot: true
    # control-room:                  # example
    #   webhook: https://example.org/smoke
    #   headers: {Authorization: 'Bearer ${WEBHOOK_TOKEN}'}
    #   timeout_seconds: 15
    # siren:                         # example; a program and its arguments, run with no shell
    #   command: [/usr/local/bin/siren, 'on']
  # heartbeat:                       # example; lets an outside service notice a dead monitor
  #   url: https://example.org/ping
  #   interval_seconds: 60

## Home Assistant finds the cameras by itself.
mqtt:
  # host: 192.0.2.20                 # example
  # port: 1883                       # example; 1883, or 8883 with tls, unless stated
  # username: smoke                  # example
  # password: ${MQTT_PASSWORD}       # example
  # tls: true                        # example
  # ca_file: authority.pem           # example; for a private certificate authority
  # topic_prefix: smoke-monitor
  # discovery: true
  # discovery_prefix: homeassistant

## Tells this monitor from others on one broker. Made from the computer's name unless stated.
# name: north-site                   # example
