# Paste this at https://api.slack.com/apps → Create New App → From a manifest.
display_information:
  name: Support assistant
  description: The accepted fix with its source, or an honest "not found".
features:
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
  bot_user:
    display_name: assistant
oauth_config:
  scopes:
    bot:
      - app_mentions:read
      - chat:write
      - im:history
      - files:read # Screenshots and logs.
      - channels:history # A thread's first post, and the reply that a maintainer accepts.
      - groups:history # The same in private channels.
      - reactions:read
settings:
  socket_mode_enabled: true
  interactivity:
    is_enabled: true # The feedback buttons.
  event_subscriptions:
    bot_events:
      - app_mention
      - message.im
      - message.channels # These two are needed only for `listen`.
      - message.groups
      - reaction_added
      - reaction_removed
