# A project of its own. It takes the installed library, or else subprojects/speechprivacy.wrap.
project('filter', 'cpp', default_options: ['buildtype=release', 'cpp_std=c++20'])

executable('filter', 'filter.cpp', dependencies: dependency('speechprivacy'))
