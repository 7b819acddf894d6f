module my.app {
  requires dev.weft;
  requires dev.weft.io;
  requires dev.weft.view;

  opens my.app to
      dev.weft;
}
