foreach folder : ['settings', 'life']
  if fs.exists(folder / 'meson.build')
    subdir(folder)
  endif
endforeach
