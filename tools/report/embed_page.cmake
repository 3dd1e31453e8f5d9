# Usage: cmake -DCHART_DIR=FOLDER -DOUTPUT=FILE -P embed_page.cmake
# Joins page/ and the chart libraries into one page, and writes it as the C string report_page: an empty one without them.
cmake_minimum_required(VERSION 3.21)

# Sets `variable` to the files that follow, one after another.
function(join variable folder)
    foreach(name IN LISTS ARGN)
        file(READ ${folder}/${name} content)
        string(APPEND joined "${content}\n")
    endforeach()
    set(${variable} "${joined}" PARENT_SCOPE)
endfunction()

set(page "")
set(sources ${CMAKE_CURRENT_LIST_DIR}/page)
if(EXISTS ${CHART_DIR}/d3-flamegraph.umd.min.js)
    join(chart_licenses ${CHART_DIR} uplot.LICENSE d3.LICENSE d3-flame-graph.LICENSE)
    join(chart_style ${CHART_DIR} uPlot.min.css)
    join(chart_script ${CHART_DIR} uPlot.iife.min.js d3.min.js d3-flamegraph.umd.min.js)
    join(page_style ${sources} page.css)
    file(GLOB scripts RELATIVE ${sources} ${sources}/*.js)
    list(REMOVE_ITEM scripts words.js elements.js page.js) # the others use the first two as they load
    join(page_script ${sources} words.js elements.js ${scripts} page.js)
    file(READ ${sources}/page.html template)
    set(report @report@) # html.c fills this one in
    string(CONFIGURE "${template}" page @ONLY)
endif()

string(HEX "${page}" hex)
string(REGEX REPLACE "(................................)" "\\1\n" hex "${hex}")
string(REGEX REPLACE "([0-9a-f][0-9a-f])" "0x\\1," bytes "${hex}")
file(WRITE ${OUTPUT} "#include \"report/outputs.h\"\n\nconst unsigned char report_page[] = {\n${bytes}0};\n")
